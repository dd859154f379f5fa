import validRange from "semver/ranges/valid.js";

/** Which commit of a repository a dependency asks for. */
export type Constraint =
  | { type: "default" }
  | { type: "commit"; commit: string }
  /** A `ref` is a tag, else a branch, else the start of a commit. */
  | { type: "tag" | "branch" | "ref"; name: string }
  | { type: "range"; range: string };

export const isCommit = (text: string): boolean => /^[0-9a-f]{40}$/i.test(text);
export const isShortCommit = (text: string): boolean => /^[0-9a-f]{7,39}$/i.test(text);

/** What a bare string means, in the manifest or after `@`. */
export function parseConstraint(text: string): Constraint {
  if (text === "" || text === "HEAD") return { type: "default" };
  if (isCommit(text)) return { type: "commit", commit: text.toLowerCase() };
  const isRange = !/^v/i.test(text) && !isShortCommit(text) && semverRange(text) !== undefined;
  return isRange ? { type: "range", range: text } : { type: "ref", name: text };
}

/** The name, commit or range that was asked for. */
export function textOf(constraint: Constraint): string {
  if (constraint.type === "default") return "HEAD";
  if (constraint.type === "commit") return constraint.commit;
  return constraint.type === "range" ? constraint.range : constraint.name;
}

/** Our ranges in the dialect of `semver`: a comma means "and", and a bare version means `^`. */
export function semverRange(range: string): string | undefined {
  const alternatives = range.split("||").map((alternative) =>
    alternative
      .split(",")
      .map((part) => part.trim().replace(/^v?\d+(\.\d+){0,2}([-+][\w.+-]+)?$/, "^$&"))
      .join(" "),
  );
  if (alternatives.some((alternative) => alternative.trim() === "")) return undefined;
  return validRange(alternatives.join(" || ")) ?? undefined;
}
