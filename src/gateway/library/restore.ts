import { ifSound } from "../../base/errors.ts";
import type { Context } from "../../model/context.ts";
import { formatLock } from "../../model/lock/write.ts";
import { definitionDigest, replaceDefinition } from "../../ops/replace-definition.ts";
import { readProjectFiles } from "../../project/files.ts";
import { saveFolder } from "../../project/launched-folders.ts";
import type { ChangeOptions, ChangeResult, RestorePreview } from "../api.ts";
import { type SavedRevision, shownManifest } from "./agentpacks.ts";
import { changeFolder, comparePins } from "./changes.ts";
import { lockWithout, withoutSecrets } from "./credentials.ts";
import { withLocalSecrets } from "./local-values.ts";
import { lockIfSound, type OpenFolder, pinOf, readManifest } from "./projects.ts";

export async function previewRestore(open: OpenFolder, saved: SavedRevision): Promise<RestorePreview> {
  const { diffLines } = await import("diff");
  const base = definitionDigest(open.project);
  const [local, lock] = [manifestIfSound(open), lockIfSound(open)];
  // A manifest that cannot be read cannot be cleared of credentials either, so it is not shown.
  const reviewed = await withoutSecrets(local ?? "", saved.confirmed ?? "all");
  const [shown, wanted] = [reviewed.text, await shownManifest(saved)];
  const manifest = diffLines(shown, wanted, { stripTrailingCr: true }).flatMap(({ added, removed, value }) => {
    const change = added ? "added" : removed ? "removed" : "kept";
    return value
      .replace(/\n$/, "")
      .split("\n")
      .map((text) => ({ change, text }) as const);
  });
  const mode = { from: open.folder.mode, to: saved.mode };
  return {
    base,
    is_current:
      local !== undefined &&
      shown === wanted &&
      !!lock &&
      [lock, lockWithout(lock, reviewed)].some((each) => formatLock(each) === saved.lock) &&
      mode.from === mode.to,
    packages: comparePins(lock?.packages.map(pinOf) ?? [], saved.packages),
    manifest,
    mode,
    needs_local_configuration: (await manifestFor(saved, local)).omitted,
  };
}

export function restoreRevision(
  context: Context,
  saved: SavedRevision,
  { folder, base, ...options }: { folder: string; base: string } & ChangeOptions,
): Promise<ChangeResult> {
  return changeFolder(context, folder, options, async (attempt) => {
    const { text, omitted } = await manifestFor(saved, manifestIfSound(attempt));
    const { context, project, consent } = attempt;
    const { mode } = saved;
    const files = { manifest: Buffer.from(text), lock: Buffer.from(saved.lock) };
    const backups = await replaceDefinition(context, project, { ...files, mode, base, consent });
    saveFolder(context.home, { ...attempt.folder, mode });
    for (const key of omitted) context.reporter.warn(`\`${key}\` needs local configuration: its value was not saved`);
    const switched = mode === attempt.folder.mode ? [] : [`Switched to the mode ${mode}`];
    return { mode, notes: [...switched, ...backups.map((backup) => `The old file is at ${backup}`)] };
  });
}

function manifestFor(saved: SavedRevision, local = "") {
  const redacted = { text: saved.manifest, omitted: saved.needs_local_configuration };
  return withLocalSecrets(redacted, local, saved.confirmed ?? "all");
}

function manifestIfSound({ project }: OpenFolder): string | undefined {
  return ifSound(() => readManifest(readProjectFiles(project).manifest).text);
}
