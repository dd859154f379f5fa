// Files such as `AGENTS.md`, whose whole text an agent always sees.
import { posix } from "node:path";
import { decodeText } from "../../base/text.ts";
import type { Found } from "./discover.ts";
import { type File, findFile } from "./files.ts";
import { type Reading, readWithin, unlessUnusable } from "./reading.ts";

const IMPORT_LINE = /^@(?:\.\/)?(\S+)$/gm;
const MAX_IMPORT_DEPTH = 5;

/** Those of `paths` that say something of their own: one is often a copy of another, a link to it or an import of it. */
export function findContextFiles(reading: Reading, paths: string[]): Found[] {
  const present = paths.filter((path) => findFile(reading.root, path));
  const said = new Set([""]);
  return present.flatMap((path): Found[] => {
    const file = findFile(reading.root, path);
    const [bytes] = file
      ? unlessUnusable(reading, () => readWithin(reading, "markdownBytes", file), file.path, { isLoss: false })
      : [];
    if (!file || !bytes) return [];
    const text = decodeText(bytes)
      .replace(/\r\n?/g, "\n")
      .replace(IMPORT_LINE, (line, target: string) => (present.includes(target) ? "" : line))
      .trim();
    if (said.has(text)) return [];
    said.add(text);
    return [{ kind: "rule", name: posix.parse(path).name, groups: [], file, isContext: true }];
  });
}

/** Puts each file that a line `@./file.md` imports in its place, once: the rule is delivered away from those files. */
export function withImports(reading: Reading, path: string, body: string): string {
  const seen = new Set<File | undefined>([findFile(reading.root, path)]);
  const expand = (from: string, text: string, depth: number): string =>
    text.replace(IMPORT_LINE, (line, target: string) => {
      const file = depth < MAX_IMPORT_DEPTH && findFile(reading.root, posix.join(posix.dirname(from), target));
      if (!file) return line;
      if (seen.has(file)) return "";
      seen.add(file);
      const [bytes] = unlessUnusable(reading, () => readWithin(reading, "markdownBytes", file), file.path, {
        isLoss: false,
      });
      return bytes ? expand(file.path, decodeText(bytes).replace(/\r\n?/g, "\n").trim(), depth + 1) : line;
    });
  return expand(path, body, 0);
}
