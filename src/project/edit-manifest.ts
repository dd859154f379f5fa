import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { openText } from "../base/edit/text.ts";
import { editManifest, type ManifestEdit } from "../model/manifest/edit.ts";
import { type Manifest, newManifestText, parseManifest, refuseManifest } from "../model/manifest/manifest.ts";
import type { Project } from "../model/project.ts";
import type { Store } from "../pipeline/store/store.ts";
import type { ProjectFile } from "./files.ts";

/** Says what to change in the manifest, which is created if there is none. */
export type ManifestEditor = (manifest: Manifest, store: Store) => Promise<ManifestEdit[]> | ManifestEdit[];

export interface EditedManifest {
  manifest: Manifest;
  /** The file's new bytes, if the edit changes it. */
  edited?: Buffer;
  /** The dependencies that the edit declares differently. They are pinned anew. */
  redeclared: string[];
}

/** Applies the edit in memory. */
export async function readEditedManifest(
  { root }: Project,
  { bytes }: ProjectFile,
  edit: ManifestEditor | undefined,
  store: Store,
): Promise<EditedManifest> {
  const { text, encode } = openText(bytes ?? Buffer.from(edit ? newManifestText(basename(root)) : ""), refuseManifest);
  const manifest = parseManifest(text);
  const edited = edit ? await editManifest(text, await edit(manifest, store)) : text;
  if (edited === text) return { manifest, redeclared: [] };
  const after = parseManifest(edited);
  const redeclared = after.dependencies.filter((now) =>
    manifest.dependencies.some((old) => old.module === now.module && !isDeepStrictEqual(old, now)),
  );
  return { manifest: after, edited: encode(edited), redeclared: redeclared.map(({ module }) => module) };
}
