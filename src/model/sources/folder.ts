// A folder on this machine. It has no refs, and its "commit" is a hash of its files.
import { basename, join, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import type { SourceBase, SourceFields, SourceKind } from "./kind.ts";

export interface PathSource extends SourceBase {
  type: "path";
  /** As the manifest gives it: absolute, or relative to the manifest. */
  dir: string;
}

export const folder: SourceKind<PathSource> = {
  identity: ({ dir }) => `path:${dir}`,
  describe: ({ dir }) => dir,
  below: (source, inner) => ({ ...source, dir: join(source.dir, inner).replaceAll(sep, "/") }),
  isOnThisMachine: () => true,
  purl: (_source, { module }) => ({ type: "generic", name: module }),
  manifest: {
    namedBy: "table",
    field: "path",
    defaultKey: ({ dir }, root) => basename(resolve(root, dir)),
    read({ path: dir = "" }, constraint, invalid) {
      if (constraint) throw invalid("is a folder, which has no commit, tag, branch or version", "Keep only `path`");
      if (dir.includes("\0")) throw invalid("has a zero byte in its `path`");
      return { type: "path", dir };
    },
    write: ({ dir }) => ({ path: dir }),
  },
  lock: {
    since: 2,
    recognises: ({ url, owner }) => owner === "path" && url.startsWith("file:"),
    readSource: (fields) => ({ type: "path", dir: dirOf(fields) }),
    write: ({ dir }, { module }) => ({ url: `file:${dir}`, owner: "path", repo: module, path: "" }),
  },
};

/** Such an entry says where the folder was on the machine that wrote the lock, not what the manifest calls it. */
export function hasAbsoluteUrl({ url }: SourceFields): boolean {
  return url.startsWith("file:///");
}

function dirOf(fields: SourceFields): string {
  const written = fields.url.slice("file:".length);
  try {
    return hasAbsoluteUrl(fields) ? fileURLToPath(fields.url) : written;
  } catch {
    // Another system's URL may name no path here. The entry still serves, since the manifest names the folder.
    return written;
  }
}
