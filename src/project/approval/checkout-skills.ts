// OpenCode reads `.agents/skills` from the checkout, where nothing can be made inert, and reads files that we skip.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { decodeText } from "../../base/text.ts";
import type { Tree } from "../../model/package/tree.ts";
import { AFTER_AUTHORS_BANG } from "../../pipeline/plan/shell-guard.ts";

const SKILL_FILE = /^skills\/(?:.*\/)?SKILL\.md$/is;
const LONGEST_SHOWN = 2000;

/** What it would run of them, less the commands that `shown` has already. */
export function shellLinesInCheckout({ dir, entries }: Tree, shown: string[]): string[] {
  const known = new Set(shown.map((line) => line.slice(line.indexOf("runs: ") + "runs: ".length)));
  return entries.flatMap(({ path }) => {
    const text = SKILL_FILE.test(path) ? decodeText(readFileSync(join(dir, path))) : "";
    return AFTER_AUTHORS_BANG(text).flatMap((backtick) => {
      const command = text.slice(backtick + 1, Math.max(text.indexOf("`", backtick + 1), 0)).trim();
      const more = command.length > LONGEST_SHOWN ? " … (read the rest in the file)" : "";
      return !command || known.has(command)
        ? []
        : `${path} runs, in OpenCode: ${command.slice(0, LONGEST_SHOWN)}${more}`;
    });
  });
}
