// How keys and values are written in TOML.
import { stringify } from "smol-toml";
import { isTable } from "../values.ts";

/** As it would be written in the file: `dependencies."github.com/acme/kit".tag`. */
export function formatKey(path: readonly PropertyKey[]): string {
  const parts = path.map((part) => {
    if (typeof part !== "string") return `[${String(part)}]`;
    return `.${/^[\w-]+$/.test(part) ? part : JSON.stringify(part)}`;
  });
  return parts.join("").slice(1);
}

export function basicString(text: string): string {
  return JSON.stringify(text).replaceAll("\x7f", "\\u007f");
}

/** On one line. */
export function formatValue(value: unknown): string {
  if (typeof value === "string") return basicString(value);
  if (Array.isArray(value)) return `[${value.map(formatValue).join(", ")}]`;
  if (!isTable(value)) return stringify({ value }).slice("value = ".length).trim();
  const pairs = Object.entries(value).map(([key, inner]) => `${formatKey([key])} = ${formatValue(inner)}`);
  return pairs.length === 0 ? "{}" : `{ ${pairs.join(", ")} }`;
}

/** One entry a line, so that it stays readable and merges well as it grows. */
export function formatList(values: unknown[], newline: string): string {
  return ["[", ...values.map((value) => `  ${formatValue(value)},`), "]"].join(newline);
}
