import { stringify } from "smol-toml";
import { AgentpackError, ifSound } from "../base/errors.ts";
import { parseToml } from "../model/toml.ts";
import type { Format } from "./format.ts";
import { findIn, pathOf } from "./values.ts";

/** A part is a table, which goes at the end of the file. */
export const tomlFormat: Format = {
  blank: "",
  parse,
  find: (text, part) => findIn(parse(text, part.file), part),

  insert(text, part) {
    const value: unknown = JSON.parse(JSON.stringify("list" in part ? [part.value] : part.value));
    const table = stringify(pathOf(part).reduceRight((inner, key) => ({ [key]: inner }), value)).trim();
    const gap = text === "" ? "" : text.endsWith("\n") ? "\n" : "\n\n";
    const addition = `${gap}${table}\n`.replaceAll("\n", text.includes("\r\n") ? "\r\n" : "\n");
    // An inline table of the user's cannot be extended.
    const found = ifSound(() => findIn(parse(text + addition, part.file), part));
    return found === "ours" ? { offset: text.length, text: addition } : undefined;
  },

  remove(text, part) {
    const path = pathOf(part);
    const isOurs = (section: string) => {
      const header = /^[ \t]*\[\[?([^\]\n]+)\]/.exec(section)?.[1];
      const keys = header?.match(/"[^"]*"|'[^']*'|[\w-]+/g)?.map((key) => key.replace(/^["']|["']$/g, ""));
      return path.every((key, depth) => keys?.[depth] === key);
    };
    // Comments at a section's end belong to the next one.
    const trailingComments = (section: string) => /(?:^[ \t]*#.*\r?\n\s*)+(?![\s\S])/m.exec(section)?.[0] ?? "";
    const sections = text.split(/^(?=[ \t]*\[\[?[^\]\n]+\]\]?[ \t]*(?:#.*)?\r?$)/m);
    return sections.map((section) => (isOurs(section) ? trailingComments(section) : section)).join("");
  },
};

function parse(text: string, file: string): unknown {
  return parseToml(
    text.replace(/^\ufeff/, ""),
    (problem) => new AgentpackError("INVALID_TOML", `${file}: ${problem}`, { hint: "Correct the file" }),
  );
}
