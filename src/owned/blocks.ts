import type { PartClaim } from "./claims.ts";
import type { Format } from "./format.ts";

/** A part is the text between two comments. */
export const blockFormat: Format = {
  blank: "",
  parse: (text) => text,

  find(text, part) {
    const found = patternOf(part).exec(text.replaceAll("\r\n", "\n"))?.[0];
    return found === undefined ? "absent" : found.trim() === blockOf(part) ? "ours" : "other";
  },

  insert(text, part) {
    const gap = text === "" ? "" : text.endsWith("\n") ? "\n" : "\n\n";
    return {
      offset: text.length,
      text: `${gap}${blockOf(part)}\n`.replaceAll("\n", text.includes("\r\n") ? "\r\n" : "\n"),
    };
  },

  remove: (text, part) => text.replace(patternOf(part), ""),
};

function markersOf(part: PartClaim): [string, string] {
  const name = "block" in part ? part.block : "";
  return [`<!-- ${name}:begin -->`, `<!-- ${name}:end -->`];
}

function blockOf(part: PartClaim): string {
  const [begin, end] = markersOf(part);
  // A package's text must not be able to end the block early.
  return `${begin}\n${String(part.value).trim().replaceAll(end, end.replace(":", ": "))}\n${end}`;
}

function patternOf(part: PartClaim): RegExp {
  const [begin, end] = markersOf(part);
  return new RegExp(`(?:^\\r?\\n)?${begin}[\\s\\S]*?${end}(?:\\r?\\n)?`, "m");
}
