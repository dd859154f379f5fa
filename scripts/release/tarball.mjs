import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { npm, root } from "../support.mjs";

/** Packs the built program with its run-time dependencies inside, so that installing it needs no registry. */
export function packTarball(destination) {
  const { scripts, devDependencies, ...manifest } = readJson("package.json");
  // An optional package is for one platform, so npm fetches it at the install if it can.
  const installed = Object.entries(readJson("package-lock.json").packages).filter(
    ([path, { dev, optional }]) => path && !dev && !optional,
  );
  const dir = mkdtempSync(join(tmpdir(), "agentpack-release-"));
  try {
    const shipped = manifest.files.filter((pattern) => !pattern.startsWith("!"));
    for (const path of [...shipped, "README.md", "LICENSE", ...installed.map(([path]) => path)]) {
      cpSync(join(root, path), join(dir, path), { recursive: true });
    }
    const bundleDependencies = Object.keys(manifest.dependencies);
    writeFileSync(join(dir, "package.json"), `${JSON.stringify({ ...manifest, bundleDependencies }, null, 2)}\n`);
    npm(["pack", "--silent", "--pack-destination", destination], { cwd: dir, stdio: ["ignore", "ignore", "inherit"] });
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

function readJson(file) {
  return JSON.parse(readFileSync(join(root, file), "utf8"));
}
