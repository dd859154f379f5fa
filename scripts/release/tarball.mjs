import { createHash } from "node:crypto";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { extract } from "tar";
import { fail, npm, root } from "../support.mjs";

const QUIET = { stdio: ["ignore", "ignore", "inherit"] };

/** Packs the built program with its run-time dependencies inside, so that installing it needs no registry. */
export function packTarball(destination) {
  const { scripts, devDependencies, ...manifest } = readJson("package.json");
  const locked = Object.entries(readJson("package-lock.json").packages).filter(([path, { dev }]) => path && !dev);
  const dir = mkdtempSync(join(tmpdir(), "agentpack-release-"));
  try {
    const shipped = manifest.files.filter((pattern) => !pattern.startsWith("!"));
    for (const path of [...shipped, "README.md", "LICENSE"])
      cpSync(join(root, path), join(dir, path), { recursive: true });
    for (const [path, entry] of locked) {
      if (entry.os) fetchLocked(path, entry, dir);
      else cpSync(join(root, path), join(dir, path), { recursive: true });
    }
    const bundleDependencies = Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies });
    writeFileSync(join(dir, "package.json"), `${JSON.stringify({ ...manifest, bundleDependencies }, null, 2)}\n`);
    npm(["pack", "--silent", "--pack-destination", destination], { cwd: dir, ...QUIET });
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

/** A package for one platform. Only this machine's is installed, and the tarball is for all. */
function fetchLocked(path, { version, integrity }, dir) {
  const target = join(dir, path);
  const name = path.split("node_modules/").at(-1);
  mkdirSync(target, { recursive: true });
  npm(["pack", `${name}@${version}`, "--silent", "--prefer-offline", "--pack-destination", target], QUIET);
  const file = join(target, readdirSync(target)[0]);
  const actual = `sha512-${createHash("sha512").update(readFileSync(file)).digest("base64")}`;
  if (actual !== integrity) fail(`${name}@${version} does not match package-lock.json.`);
  // Debugging symbols are most of the Windows packages.
  extract({ file, cwd: target, strip: 1, sync: true, filter: (entry) => !entry.endsWith(".pdb") });
  rmSync(file);
}

function readJson(file) {
  return JSON.parse(readFileSync(join(root, file), "utf8"));
}
