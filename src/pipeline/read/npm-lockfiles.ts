// npm's and Bun's lockfiles in one shape.
import { asRecord, asString } from "../../base/values.ts";

type Fields = Record<string, unknown>;

export interface Lockfile {
  /** What `package.json` asked for when the lockfile was written. */
  requested: Fields;
  /** By their place, such as `node_modules/a/node_modules/b`. */
  packages: Map<string, LockedLibrary>;
}

export interface LockedLibrary {
  /** As published. An alias is installed under another. */
  name: string;
  version: string;
  integrity?: string;
  isFromRegistry: boolean;
  /** It arrives inside the tarball of a package above it. */
  isBundled: boolean;
  isPatched?: boolean;
  needs: Needs;
  os: string[];
  cpu: string[];
}

export interface Needs {
  required: string[];
  optional: string[];
  /** Those that are not marked as optional. A lockfile may leave them out all the same. */
  peers: string[];
}

/** `package-lock.json` or `npm-shrinkwrap.json`. Nothing for a version other than 2 or 3. */
export function fromNpmLock({ lockfileVersion, packages }: Fields): Lockfile | undefined {
  if (lockfileVersion !== 2 && lockfileVersion !== 3) return undefined;
  const entries = Object.entries(asRecord(packages)).map(([path, entry]) => [path, asRecord(entry)] as const);
  // A dependency on a tarball's URL shows only in that it is resolved to what was asked for.
  const requests = new Set(entries.flatMap(([, entry]) => Object.values(requestsOf(entry))));
  const libraries = entries.map(([path, entry]): [string, LockedLibrary] => {
    const resolved = asString(entry.resolved);
    const meta = Object.entries(asRecord(entry.peerDependenciesMeta));
    return [
      path,
      {
        name: asString(entry.name) ?? path.split(/(?:^|\/)node_modules\//).at(-1) ?? "",
        version: asString(entry.version) ?? "",
        integrity: asString(entry.integrity),
        isFromRegistry: !entry.link && (!resolved || (/^https?:/.test(resolved) && !requests.has(resolved))),
        isBundled: entry.inBundle === true && path.includes("/node_modules/"),
        needs: needsOf(
          entry,
          meta.flatMap(([name, flags]) => (asRecord(flags).optional ? name : [])),
        ),
        os: textsIn(entry.os),
        cpu: textsIn(entry.cpu),
      },
    ];
  });
  return { requested: requestsOf(asRecord(asRecord(packages)[""])), packages: new Map(libraries) };
}

/** `bun.lock`. A registry's package is `["<name>@<version>", registry, fields, integrity]`, under a key such as `a/@s/b`. */
export function fromBunLock({ workspaces, packages, patchedDependencies }: Fields): Lockfile {
  const libraries = Object.entries(asRecord(packages)).map(([key, value]): [string, LockedLibrary] => {
    const [id = "", , details, integrity]: unknown[] = Array.isArray(value) ? value : [];
    const [, name = "", version = ""] = /^(@?[^@]+)@(.*)$/.exec(asString(id) ?? "") ?? [];
    const fields = asRecord(details);
    const folders = key.match(/(?:@[^/]+\/)?[^/]+/g) ?? [];
    return [
      folders.map((folder) => `node_modules/${folder}`).join("/"),
      {
        name,
        version,
        integrity: asString(integrity),
        isFromRegistry: /^\d[^:/]*$/.test(version),
        isBundled: fields.bundled === true && folders.length > 1,
        isPatched: Object.hasOwn(asRecord(patchedDependencies), `${name}@${version}`),
        needs: needsOf(fields, textsIn(fields.optionalPeers)),
        os: textsIn(fields.os),
        cpu: textsIn(fields.cpu),
      },
    ];
  });
  return { requested: requestsOf(asRecord(asRecord(workspaces)[""])), packages: new Map(libraries) };
}

export function needsOf(fields: Fields, optionalPeers: string[] = []): Needs {
  const namesIn = (key: string) => Object.keys(asRecord(fields[key]));
  const optional = namesIn("optionalDependencies");
  return {
    required: namesIn("dependencies").filter((name) => !optional.includes(name)),
    optional,
    peers: namesIn("peerDependencies").filter((name) => !optionalPeers.includes(name)),
  };
}

export function requestsOf({ dependencies, optionalDependencies }: Fields): Fields {
  return { ...asRecord(dependencies), ...asRecord(optionalDependencies) };
}

function textsIn(value: unknown): string[] {
  return [value].flat().flatMap((item) => asString(item) ?? []);
}
