// Files such as `AGENTS.md`, whose whole text an agent always sees.
import { posix } from "node:path";
import { decodeText } from "../base/text.ts";
import type { Found } from "./discover.ts";
import { findFile } from "./files.ts";
import { type Reading, readWithin, unlessUnusable } from "./reading.ts";

const IMPORT_LINE = /^@(?:\.\/)?(\S+)$/gm;

/** Those of `paths` that say something of their own: one is often a copy of another, a link to it or an import of it. */
export function findContextFiles(reading: Reading, paths: string[]): Found[] {
  const present = paths.filter((path) => findFile(reading.root, path));
  const said = new Set([""]);
  return present.flatMap((path): Found[] => {
    const file = findFile(reading.root, path);
    const [bytes] = file ? unlessUnusable(reading, () => readWithin(reading, "markdownBytes", file)) : [];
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
