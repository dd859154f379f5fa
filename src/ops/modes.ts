// Reading and editing `[modes]`. The lock covers every mode, so nothing here changes it or stages anything.

import { isDeepStrictEqual } from "node:util";
import { openText } from "../base/edit/text.ts";
import { AgentpackError, usageError } from "../base/errors.ts";
import type { Context } from "../model/context.ts";
import { reportWarnings } from "../model/diagnostic.ts";
import { editManifest, type ManifestEdit } from "../model/manifest/edit.ts";
import { parseManifest, refuseManifest } from "../model/manifest/manifest.ts";
import { explainMiss, findSelectable, type Selectables } from "../model/manifest/selectables.ts";
import {
  DEFAULT_MODE,
  findMode,
  isModeName,
  type Mode,
  type Verdict,
  withVerdict,
} from "../model/manifest/selectors.ts";
import { MANIFEST_FILE, type Project } from "../model/project.ts";
import { selectablesOf } from "../pipeline/stage/inventory.ts";
import { readProjectFiles, replaceFiles } from "../project/files.ts";
import { noManifest } from "../project/find.ts";
import { lockProject, readProject } from "../project/transaction.ts";
import { sourcesOf } from "./sync.ts";

export type Modes = ReadonlyMap<string, Mode>;

/** A mode in the editor. */
export interface EditedMode {
  name: string;
  /** Its name in the file; a new mode has none. */
  savedAs?: string;
  mode: Mode;
}

export function readModes({ reporter }: Context, project: Project): Modes {
  const { modes, warnings } = openManifest(project).manifest;
  reportWarnings(reporter, warnings);
  return modes;
}

export function readSelectables(context: Context, project: Project): Promise<Selectables> {
  return readProject(context, project).then((state) => selectablesOf(context, sourcesOf(context, state)));
}

export function createMode(context: Context, project: Project, name: string, base: Mode["base"]): Promise<void> {
  if (!isModeName(name))
    throw usageError(`\`${name}\` is not a valid mode name`, "Use a name without spaces or slashes");
  return editModes(context, project, (modes) => {
    if (!modes.has(name)) return editsOfMode(name, undefined, { base, enable: [], disable: [] });
    throw new AgentpackError("MODE_EXISTS", `${MANIFEST_FILE} already has a mode \`${name}\``, {
      hint: "Choose another name",
    });
  });
}

export function deleteMode(context: Context, project: Project, name: string): Promise<void> {
  if (name === DEFAULT_MODE) throw usageError(`the mode \`${name}\` cannot be deleted`, "Change its selectors instead");
  return editModes(context, project, (modes) => {
    findMode(modes, name);
    return [{ table: ["modes"], key: name }];
  });
}

export function setBase(context: Context, project: Project, name: string, base: Mode["base"]): Promise<void> {
  return changeMode(context, project, name, (mode) => ({ ...mode, base }));
}

/** Sets all of the selectors or none, and gives them as they were written to the file. */
export async function setSelectors(
  context: Context,
  project: Project,
  name: string,
  verdict: Verdict,
  typed: string[],
): Promise<string[]> {
  findMode(readModes(context, project), name);
  const selectables = await readSelectables(context, project);
  const selectors = typed.map((text) => {
    const selectable = findSelectable(selectables, text);
    if (selectable) return selectable.selector;
    const { problem, hint } = explainMiss(selectables, text);
    throw new AgentpackError("SELECTOR_INVALID", problem, { hint });
  });
  await changeMode(context, project, name, (mode) => withVerdict(mode, selectors, verdict));
  return selectors;
}

/** Makes `[modes]` equal to `editedModes`. With `expected`, only if the file still has those. */
export function saveModes(
  context: Context,
  project: Project,
  editedModes: EditedMode[],
  expected?: Modes,
): Promise<void> {
  return editModes(context, project, (modes) => {
    if (expected && !isDeepStrictEqual(modes, expected)) {
      throw new AgentpackError("MODES_CHANGED", `the modes in ${MANIFEST_FILE} were changed elsewhere`);
    }
    const table = ["modes"];
    const deleted = [...modes.keys()].filter((key) => !editedModes.some(({ savedAs }) => savedAs === key));
    const renamed = editedModes.flatMap(({ name, savedAs = name }) =>
      savedAs !== name && modes.has(savedAs) ? [{ from: savedAs, to: name }] : [],
    );
    return [
      ...deleted.map((key) => ({ table, key })),
      // By way of a name that no mode can have, since two may swap theirs.
      ...renamed.map(({ from, to }) => ({ table, key: from, newKey: `/${to}` })),
      ...renamed.map(({ to }) => ({ table, key: `/${to}`, newKey: to })),
      ...editedModes.flatMap(({ name, savedAs = "", mode }) => editsOfMode(name, modes.get(savedAs), mode)),
    ];
  });
}

function changeMode(context: Context, project: Project, name: string, change: (mode: Mode) => Mode): Promise<void> {
  return editModes(context, project, (modes) => {
    const mode = findMode(modes, name);
    return editsOfMode(name, mode, change(mode));
  });
}

function editsOfMode(name: string, before: Mode | undefined, after: Mode): ManifestEdit[] {
  const written: Partial<Mode> = before ?? { enable: [], disable: [] };
  return (["base", "enable", "disable"] as const)
    .filter((key) => !isDeepStrictEqual(written[key], after[key]))
    .map((key) => ({ table: ["modes", name], key, value: after[key] }));
}

function editModes(context: Context, project: Project, edit: (modes: Modes) => ManifestEdit[]): Promise<void> {
  return lockProject(context, project, async () => {
    const { file, text, encode, manifest } = openManifest(project);
    const edited = await editManifest(text, edit(manifest.modes));
    if (edited === text) return;
    parseManifest(edited);
    replaceFiles(context.env, [[file, encode(edited)]]);
  });
}

function openManifest(project: Project) {
  const file = readProjectFiles(project).manifest;
  if (!file.bytes) throw noManifest(project.root);
  const { text, encode } = openText(file.bytes, refuseManifest);
  return { file, text, encode, manifest: parseManifest(text) };
}
