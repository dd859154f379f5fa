// Opens one of a package's Markdown files, within the limits.
import { isUnambiguous, parseFrontmatter, splitDocument } from "../../base/frontmatter.ts";
import { expandedSize } from "../../base/yaml.ts";
import { checkLimit, type Limits } from "../../model/limits.ts";
import { checkGlobs } from "../../model/package/globs.ts";
import { findShellLines } from "../../model/package/inline-shell.ts";
import type { Markdown } from "../../model/package/items.ts";
import { globList, pick } from "./fields.ts";

/** `bytes` are those of the file that `text` was read from. */
export function parseMarkdown(limits: Limits, path: string, text: string, bytes: Buffer): Markdown {
  const { frontmatter = "", body } = splitDocument(text, path);
  checkLimit(limits, "frontmatterBytes", Buffer.byteLength(frontmatter), path);
  const { fields, repaired } = parseFrontmatter(frontmatter);
  checkLimit(limits, "frontmatterKeys", Object.keys(fields).length, path);
  checkLimit(limits, "frontmatterBytes", expandedSize(fields), `${path}, with its aliases written out,`);
  const patterns = [pick(fields, "globs"), pick(fields, "paths"), pick(fields, "applyTo")].flat();
  const globs = patterns.flatMap((value) => (typeof value === "string" ? globList(value, path) : []));
  checkGlobs(limits, globs, path);
  const isPlain = !repaired && bytes.equals(Buffer.from(`---\n${frontmatter}---\n${body}`));
  return { fields, body, wellFormed: isPlain && isUnambiguous(frontmatter, fields) };
}

export function checkShellLines(limits: Limits, path: string, body: string): void {
  for (const { start, end } of findShellLines(body))
    checkLimit(limits, "shellLineBytes", Buffer.byteLength(body.slice(start, end)), path);
}
