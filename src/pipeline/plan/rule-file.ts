import { writeDocument } from "../../base/frontmatter.ts";
import type { Rule } from "../../model/package/items.ts";
import { commaSeparatedGlobs } from "./glob-list.ts";

/** A rule as an `.mdc` file. */
export function ruleFile({ activation, description, globs, body }: Rule): string {
  const fields = {
    // A description is what lets the model pick a rule.
    description: activation === "model" ? description.replace(/\s+/g, " ") : undefined,
    alwaysApply: activation === "always",
  };
  // This line is read as text: the quotes that YAML wants would become part of a glob.
  const line = activation === "files" ? `globs: ${commaSeparatedGlobs(globs)}\n` : "";
  return writeDocument(fields, body).replace("\n", () => `\n${line}`);
}
