import { getNodeValue, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { AgentpackError } from "./errors.ts";
import { decodeText } from "./text.ts";

/** Far below the depth at which writing the value again would overflow the stack. */
const MAX_DEPTH = 200;
const TOO_DEEP = "it is nested too deeply";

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
  const value = parseText(text, label);
  if (isDeeperThan(MAX_DEPTH, value)) throw invalid(label, TOO_DEEP);
  return value;
}

function parseText(text: string, label: string): unknown {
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
    throw invalid(label, TOO_DEEP);
  }
  const [first] = errors;
  throw invalid(label, first && text.trim() ? describe(first, text) : "it is empty");
}

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((child) => isDeeperThan(levels - 1, child));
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
