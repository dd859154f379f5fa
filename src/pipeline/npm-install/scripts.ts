// What unpacked packages declare for their install: programs to link, and scripts to run.
import { chmodSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import type { Env } from "../../base/env.ts";
import { readIfExists } from "../../base/files.ts";
import { tryLink } from "../../base/links.ts";
import { shellQuote } from "../../base/shell.ts";
import { asRecord } from "../../base/values.ts";
import { ESCAPES, type NpmSpec, nameAt, type TreeEntry } from "./spec.ts";

const WINDOWS = process.platform === "win32";

/** As under `npx`, a server finds the programs of its dependencies on its `PATH`. */
export function linkPrograms(dir: string, entries: TreeEntry[]): void {
  const links = join(dir, "node_modules", ".bin");
  for (const { path } of entries.filter(({ path }) => path === `node_modules/${nameAt(path)}`)) {
    const { bin } = readPackageJson(join(dir, path));
    const programs = typeof bin === "string" ? { [posix.basename(path)]: bin } : asRecord(bin);
    for (const [name, file] of Object.entries(programs)) {
      const link = join(links, WINDOWS ? `${name}.cmd` : name);
      const isPlain = typeof file === "string" && /^\w[\w.-]*$/.test(name) && /^[\w./@-]+$/.test(file);
      if (!isPlain || ESCAPES.test(file) || existsSync(link) || !existsSync(join(dir, path, file))) continue;
      const target = join("..", nameAt(path), file);
      mkdirSync(links, { recursive: true });
      chmodSync(join(dir, path, file), 0o755);
      if (WINDOWS) writeFileSync(link, `@node "%~dp0${target}" %*\r\n`);
      else if (!tryLink(link, target))
        writeFileSync(link, `#!/bin/sh\nexec "$(dirname "$0")"/${shellQuote(target)} "$@"\n`, { mode: 0o755 });
    }
  }
}

export function packagesWithScripts(dir: string, entries: TreeEntry[]): TreeEntry[] {
  return entries.filter(({ path }) => {
    const { scripts, gypfile } = readPackageJson(join(dir, path));
    return (
      ["preinstall", "install", "postinstall"].some((name) => asRecord(scripts)[name]) ||
      (gypfile !== false && existsSync(join(dir, path, "binding.gyp")))
    );
  });
}

export function unbuiltWarning({ server }: NpmSpec, packages: string[]): string {
  return (
    `the server \`${server}\` runs without the install scripts of ${packages.join(", ")}. ` +
    `If it needs them, as a native addon does, add install_scripts = [${JSON.stringify(server)}] to [mcp] in agentpack.toml`
  );
}

export function withFirstOnPath(env: Env, folder: string): Env {
  const name = (WINDOWS && Object.keys(env).find((key) => key.toUpperCase() === "PATH")) || "PATH";
  return { ...env, [name]: [folder, env[name]].filter(Boolean).join(WINDOWS ? ";" : ":") };
}

/** One that cannot be read declares nothing. Node says what is wrong with it if the server loads that package. */
function readPackageJson(dir: string): Record<string, unknown> {
  try {
    return asRecord(JSON.parse(new TextDecoder().decode(readIfExists(join(dir, "package.json")))));
  } catch (error) {
    if (error instanceof SyntaxError) return {};
    throw error;
  }
}
