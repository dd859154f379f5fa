// Finds the names of what the user has installed for an agent by hand.
import { join } from "node:path";
import type { Look } from "../model/agent.ts";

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

function declaredName(text: string): string[] {
  const head = text.split(/\n---/, 1)[0] ?? "";
  return /^name *[:=] *["']?([^"'\r\n]+?)["']? *\r?$/m.exec(head)?.slice(1) ?? [];
}
