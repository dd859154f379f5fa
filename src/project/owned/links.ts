// A record names paths, and a link made since can turn one of them into the user's original, with the same bytes.
import { join, relative, sep } from "node:path";
import { ifSound } from "../../base/errors.ts";
import { realPathOf } from "../../base/write-guard.ts";
import type { OwnedEntries } from "./claims.ts";
import { placeOfOwn } from "./places.ts";

/** Records the real target of each path, for `stillHeld`. */
export function withLinks(root: string, { files, parts, created }: OwnedEntries): OwnedEntries {
  const realRoot = realPathOf(root);
  const links = [
    // A link where a whole file belongs is replaced by the file.
    ...files.map(({ path }) => [path, placeOfOwn(root, path)] as const),
    ...[...parts.map(({ file }) => file), ...created].map((path) => [path, realPathOf(join(root, path))] as const),
  ]
    .map(([path, real]) => [path, relative(realRoot, real).replaceAll(sep, "/")] as const)
    .filter(([path, real]) => path !== real);
  return { files, parts, created, ...(links.length > 0 && { links: Object.fromEntries(links) }) };
}

/** Forgets the paths that lead elsewhere than when they were written. */
export function stillHeld(root: string, held: OwnedEntries): OwnedEntries {
  const realRoot = realPathOf(root);
  const links = new Map(Object.entries(held.links ?? {}));
  const isInPlace = (path: string) =>
    ifSound(() => realPathOf(join(root, path))) === join(realRoot, links.get(path) ?? path);
  return {
    ...held,
    files: held.files.filter(({ path }) => isInPlace(path)),
    // A block's marker comments identify it as ours, wherever the file has moved.
    parts: held.parts.filter((part) => "block" in part || isInPlace(part.file)),
    created: held.created.filter(isInPlace),
  };
}
