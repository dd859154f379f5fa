import { getNodeValue, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { AgentpackError } from "./errors.ts";
import { decodeText } from "./text.ts";

const PROBLEMS: Record<string, string> = {
  InvalidSymbol: "unexpected text; keys and strings need double quotes",
  InvalidCharacter: "a string holds a raw control character",
  InvalidEscapeCharacter: "unknown escape; a backslash is written twice",
  UnexpectedEndOfString: "a string is never closed",
  UnexpectedEndOfComment: "a comment is never closed",
  EndOfFileExpected: "unexpected text after the value",
};

/**
 * Reads JSON as people save it: any encoding of `decodeText`, with comments and trailing commas.
 * Throws `INVALID_JSON`, naming `label` with the line and column.
 */
export function parseJson(content: string | Uint8Array, label: string): unknown {
  const text = typeof content === "string" ? content.replace(/^\ufeff/, "") : decodeText(content);
  try {
    return JSON.parse(text);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    return parseWithComments(text, label);
  }
}

function parseWithComments(text: string, label: string): unknown {
  const errors: ParseError[] = [];
  try {
    const root = parseTree(text, errors, { allowTrailingComma: true });
    // The round trip gives ordinary objects in which `__proto__` is still a key like any other.
    if (root && errors.length === 0) return JSON.parse(JSON.stringify(getNodeValue(root)));
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw invalid(label, "it is nested too deeply");
  }
  const [first] = errors;
  throw invalid(label, first && text.trim() ? describe(first, text) : "it is empty");
}

function describe({ error, offset }: ParseError, text: string): string {
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  const code = printParseErrorCode(error);
  const problem = PROBLEMS[code] ?? code.replace(/\B[A-Z]/g, " $&").toLowerCase();
  return `line ${lines.length}, column ${(lines.at(-1) ?? "").length + 1}: ${problem}`;
}

function invalid(label: string, reason: string): AgentpackError {
  return new AgentpackError("INVALID_JSON", `${label} is not valid JSON (${reason})`, {
    hint: "Correct the file, or ask its author to",
  });
}
