import { existsSync, linkSync, lstatSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { AgentpackError, hasCode } from "../../base/errors.ts";
import { draftPath, ifExists, removeTree, renamePath, writeFileAtomic } from "../../base/files.ts";
import type { Context } from "../../model/context.ts";
import { LOCK_FILE, MANIFEST_FILE } from "../../model/project.ts";
import type { Environment } from "../../project/bindings.ts";
import { invalidBundle, MAX_BUNDLE_BYTES, packBundle, unpackBundle } from "./bundle.ts";
import { type Destination, destinationOf } from "./create.ts";
import { DEFINITION_FILES, occupied, parseDefinition, publishDefinition, readDefinition } from "./definition.ts";
import { findObstacles } from "./portability.ts";

export async function exportEnvironment({ cwd }: Context, root: string, file: string): Promise<void> {
  const links = DEFINITION_FILES.filter((name) => ifExists(() => lstatSync(join(root, name)).isSymbolicLink()));
  if (links.length > 0) throw notPortable(links.map(isLink), "Replace each link with its file");
  const files = readDefinition(root);
  if (!files.has(MANIFEST_FILE)) throw notPortable([`there is no ${MANIFEST_FILE}`], "Run `agentpack init`");
  if (!files.has(LOCK_FILE)) throw notPortable([`there is no ${LOCK_FILE}`], "Run `agentpack lock`");
  const obstacles = findObstacles(files);
  if (obstacles.length > 0) {
    throw notPortable(obstacles, "Take packages from a repository, and write values and paths as ${VAR}");
  }
  writeNewFile(resolve(cwd, file), await packBundle(files));
}

export async function importEnvironment(context: Context, file: string, to: Destination): Promise<Environment> {
  const name = to.name ?? basename(file).replace(/(\.bundle|\.tar\.gz|\.tgz)+$/i, "");
  const environment = destinationOf(context, { ...to, name });
  if (ifExists(() => lstatSync(environment.dir))) throw occupied(environment.dir);

  const path = resolve(context.cwd, file);
  const stats = ifExists(() => statSync(path));
  if (!stats?.isFile()) throw invalidBundle(`${path} is not a file`, "Give the file that `agentpack env export` wrote");
  if (stats.size > MAX_BUNDLE_BYTES) throw invalidBundle("it is larger than a bundle can be");
  const files = await unpackBundle(readFileSync(path));
  parseDefinition(files);
  publishDefinition(environment.dir, files);
  return environment;
}

function isLink(name: string): string {
  return `${name} is a link`;
}

function notPortable(obstacles: string[], hint: string): AgentpackError {
  return new AgentpackError("NOT_PORTABLE", ["the definition cannot be exported", ...obstacles].join("\n  "), { hint });
}

/** A hard link appears whole and replaces nothing. Without hard links, check that the path is free and rename. */
function writeNewFile(path: string, bytes: Buffer): void {
  const draft = draftPath(dirname(path));
  writeFileAtomic(draft, bytes, { flush: true });
  try {
    linkSync(draft, path);
  } catch (error) {
    if (!hasCode(error, "EEXIST", "EPERM", "ENOTSUP", "ENOSYS", "EISDIR")) throw error;
    if (hasCode(error, "EEXIST") || existsSync(path)) {
      throw new AgentpackError("BUNDLE_EXISTS", `${path} already exists`, { hint: "Delete it, or give another name" });
    }
    renamePath(draft, path);
  } finally {
    removeTree(draft);
  }
}
