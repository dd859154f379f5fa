// Finds the names of what the user has installed for an agent by hand.
import { join } from "node:path";
import { parseJson } from "../base/json.ts";
import { EJECT_RECORD } from "../base/staged-json.ts";
import { asRecord } from "../base/values.ts";
import type { Look } from "../model/agent.ts";
import type { Kind } from "../model/items.ts";

/** Agents go by the folder or by the `name` inside, so both count. */
export function skillNames(look: Look, ...dirs: string[]): string[] {
  return dirs.flatMap((dir) =>
    look.list(dir).flatMap((folder) => {
      const text = folder.startsWith(".") ? undefined : look.text(join(dir, folder, "SKILL.md"));
      return text === undefined ? [] : [folder, ...declaredName(text)];
    }),
  );
}

/** The stems of the files with this ending. */
export function fileNames(look: Look, ending: string, ...dirs: string[]): string[] {
  return dirs.flatMap((dir) =>
    look.list(dir).flatMap((file) => (file.endsWith(ending) ? [file.slice(0, -ending.length)] : [])),
  );
}

/** For kinds that go by the `name` inside the file, in frontmatter or TOML, and else by its stem. */
export function declaredNames(look: Look, ending: string, ...dirs: string[]): string[] {
  return dirs.flatMap((dir) =>
    fileNames(look, ending, dir).map((stem) => declaredName(look.text(join(dir, stem + ending)) ?? "")[0] ?? stem),
  );
}

/** For a kind that a launch brings although it is ejected: those files are ours, not the user's. */
export function withoutEjected(look: Look, kind: Kind, names: string[]): string[] {
  if (names.length === 0) return names;
  const { agents } = asRecord(parseJson(look.text(join(look.workspace, EJECT_RECORD)) ?? "{}", EJECT_RECORD));
  const ejected = Object.values(asRecord(agents)).flat();
  return names.filter((name) => !ejected.includes(`${kind}:${name}`));
}

export function declaredName(text: string): string[] {
  const head = text.split(/\n---/, 1)[0] ?? "";
  return /^name *[:=] *["']?([^"'\r\n]+?)["']? *\r?$/m.exec(head)?.slice(1) ?? [];
}
