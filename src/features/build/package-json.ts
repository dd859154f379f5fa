// What a build reads from the source's own JSON files.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { hasCode } from "../../base/errors.ts";
import { parseJson } from "../../base/json.ts";
import { asRecord, asString, isRecord } from "../../base/values.ts";
import type { Build } from "../../model/agent/build.ts";

export const PACKAGE_JSON = "package.json";
export const LOCK_FILES = [
  "package-lock.json",
  "npm-shrinkwrap.json",
  "yarn.lock",
  "pnpm-lock.yaml",
  "bun.lock",
  "bun.lockb",
];

/** `undefined` for a file that is absent, or that is no JSON object and has been reported. */
export function authoredJson(build: Build, path: string): Record<string, unknown> | undefined {
  if (!build.source.entries.some((entry) => entry.path === path)) return undefined;
  let message = `${path} is not a JSON object`;
  try {
    const value = parseJson(readFileSync(join(build.source.dir, path)), path);
    if (isRecord(value)) return value;
  } catch (error) {
    if (!hasCode(error, "INVALID_JSON")) throw error;
    message = (error as Error).message;
  }
  build.report({
    code: "BUILD_INVALID_SOURCE",
    severity: "error",
    message,
    location: { file: path },
    hint: "Correct the file",
  });
  return undefined;
}

/** Claude Code runs `npm ci` in a plugin that has a lock file, which would fetch the author's tools for every user. */
export function idleLockFiles(build: Build): string[] {
  const { dependencies, optionalDependencies, workspaces } = authoredJson(build, PACKAGE_JSON) ?? {};
  const needsInstall = [dependencies, optionalDependencies].some((list) => Object.keys(asRecord(list)).length > 0);
  return needsInstall || workspaces ? [] : LOCK_FILES;
}

export function dependencyNames(manifest: Record<string, unknown>): string[] {
  return Object.keys(asRecord(manifest.dependencies));
}

/** npm takes both spellings, and `true` for every dependency. */
export function bundledNames(manifest: Record<string, unknown>): string[] {
  const listed = manifest.bundleDependencies ?? manifest.bundledDependencies;
  return listed === true ? dependencyNames(manifest) : stringsOf(listed);
}

export function stringsOf(list: unknown): string[] {
  return [list].flat().flatMap((value) => asString(value) ?? []);
}
