import { appendParagraph, type Span, splice } from "../../base/edit/text.ts";
import type { PartClaim } from "./claims.ts";
import type { Format } from "./format.ts";

/** A part is the text between two comments. */
export const blockFormat: Format = {
  blank: "",
  parse: (text) => text,
  find: (text, part) => locate(text, part)?.state ?? "absent",
  insert: (text, part) => appendParagraph(text, blockOf(part)),

  remove(text, part) {
    const found = locate(text, part);
    if (!found) return text;
    const [start, end] = found.span;
    const emptyLine = /\n(\r?\n)$/.exec(`\n${text.slice(0, start)}`.slice(-3))?.[1] ?? "";
    const lineEnd = /^\r?\n/.exec(text.slice(end, end + 2))?.[0] ?? "";
    return splice(text, [start - emptyLine.length, end + lineEnd.length], "");
  },
};

/** A block starts at the last opening comment before its end, so a stray one takes none of the user's text along. */
function locate(text: string, part: PartClaim): { state: "ours" | "other"; span: Span } | undefined {
  const [begin, end] = markersOf(part);
  // Git may turn line ends on checkout.
  const wanted = blockOf(part).replaceAll("\r", "");
  // Our own text may quote the opening comment.
  const openings = wanted.split(begin).length - 1;
  let other: Span | undefined;
  let offset = 0;
  for (const stretch of text.split(end).slice(0, -1)) {
    offset += stretch.length + end.length;
    const pieces = stretch.split(begin).slice(1);
    const fromLast = (count: number) => begin + pieces.slice(-count).join(begin) + end;
    if (pieces.length === 0) continue;
    const block = fromLast(openings);
    if (block.replaceAll("\r", "") === wanted) return { state: "ours", span: [offset - block.length, offset] };
    other ??= [offset - fromLast(1).length, offset];
  }
  return other && { state: "other", span: other };
}

function markersOf(part: PartClaim): [string, string] {
  const name = "block" in part ? part.block : "";
  return [`<!-- ${name}:begin -->`, `<!-- ${name}:end -->`];
}

function blockOf(part: PartClaim): string {
  const [begin, end] = markersOf(part);
  const value = String(part.value).trim().replace(/\r\n/g, "\n");
  // A package's text must not be able to end the block early.
  return `${begin}\n${value.replaceAll(end, end.replace(":", ": "))}\n${end}`;
}
