// From a lockfile to the entries that a production install holds. Its own marks are not trusted: we follow the edges.
import { posix } from "node:path";
import satisfies from "semver/functions/satisfies.js";
import { AgentpackError } from "../../base/errors.ts";
import { compareUtf8 } from "../../base/text.ts";
import type { NpmDependencies } from "../../model/package/npm-dependencies.ts";
import { type LockedLibrary, type Lockfile, type Needs, needsOf, requestsOf } from "./npm-lockfiles.ts";

type Entries = NonNullable<NpmDependencies["tree"]>;

/** Names and versions become part of paths and addresses. */
const NAME = /^(@[\w~-][\w.~-]*\/)?[\w~-][\w.~!*'()-]*$/;
const VERSION = /^\d+\.\d+\.\d+[\w.+-]*$/;
const INTEGRITY = /(^|\s)sha(1|256|384|512)-\S/;

const RELOCK = "write it again";

/** Throws why there can be none. The hint goes on from "ask the package's author to". */
export function productionTree(manifest: Record<string, unknown>, lock: Lockfile, file: string): Entries {
  // The package's own peers are for its host to bring, as pi does for an extension.
  const roots = { ...needsOf(manifest), peers: [] };
  for (const [name, request] of Object.entries(requestsOf(manifest))) {
    const locked = lock.packages.get(`node_modules/${name}`);
    if (locked && lock.requested[name] !== request && !satisfies(locked.version, `${request}`))
      throw outOfStep(file, name);
  }
  const required = reach(lock, roots, file, false);
  return [...reach(lock, roots, file, true)]
    .filter(([, { isBundled }]) => !isBundled)
    .map(([path, library]) => toEntry(path, library, !required.has(path), file))
    .sort((a, b) => compareUtf8(a.path, b.path));
}

function reach({ packages }: Lockfile, roots: Needs, file: string, withOptional: boolean): Map<string, LockedLibrary> {
  const reached = new Map<string, LockedLibrary>();
  const follow = (from: string, { required, optional, peers }: Needs) => {
    for (const name of [...required, ...peers, ...(withOptional ? optional : [])]) {
      if (!NAME.test(name)) throw unfit(`${file} or package.json has the invalid package name \`${name}\``, RELOCK);
      const path = placesOf(name, from).find((place) => packages.has(place));
      const library = path && packages.get(path);
      if (library) reached.set(path, library);
      else if (required.includes(name)) throw outOfStep(file, name);
    }
  };
  follow("", roots);
  // A map's iterator also visits what is added on the way.
  for (const [path, { needs }] of reached) follow(path, needs);
  return reached;
}

/** Where Node looks for `name` from the package at `from`, nearest first. */
function placesOf(name: string, from: string): string[] {
  const above = [...`${from}/node_modules/`.matchAll(/\/node_modules\//g)].map(({ index }) => from.slice(0, index));
  return [...above.reverse(), ""].map((folder) => posix.join(folder, "node_modules", name));
}

function toEntry(path: string, library: LockedLibrary, optional: boolean, file: string): Entries[number] {
  const { name, version, integrity = "", os, cpu } = library;
  if (!library.isFromRegistry)
    throw unfit(
      `${file} takes \`${name}\` from Git, a URL or a folder, which cannot be verified`,
      "use a version from a registry",
    );
  if (library.isPatched)
    throw unfit(`${file} patches \`${name}\`, and patches are not applied`, "ship the patched code in the package");
  if (!NAME.test(name) || !VERSION.test(version))
    throw unfit(`${file} has an invalid name or version at ${path}`, RELOCK);
  if (!INTEGRITY.test(integrity)) throw unfit(`${file} has no integrity for \`${name}\``, RELOCK);
  // An alias needs its published name. The address is relative, so that it can only mean the user's registry.
  const isAlias = !`/${path}`.endsWith(`/node_modules/${name}`);
  return {
    path,
    version,
    integrity,
    ...(isAlias && { resolved: `${name}/-/${posix.basename(name)}-${version}.tgz` }),
    ...(optional && { optional }),
    ...(os.length > 0 && { os }),
    ...(cpu.length > 0 && { cpu }),
  };
}

function outOfStep(file: string, name: string): AgentpackError {
  return unfit(`${file} is out of step with package.json, as it has no fitting \`${name}\``, RELOCK);
}

export function unfit(cause: string, hint: string): AgentpackError {
  return new AgentpackError("INVALID_LOCKFILE", cause, { hint });
}
