// Agents that load extensions from the project get a few lines there, which point into the ejected folder.
import { posix } from "node:path";
import { PROJECT_TOKEN } from "../../base/staged-json.ts";
import type { PlanBuilder } from "../../model/agent/plan.ts";
import { inProject } from "./builder.ts";

/** Writes the project's `file`. In `code`, `from(path)` is the quoted specifier of an ejected module. */
export function placeModule(
  builder: PlanBuilder,
  file: string,
  code: (from: (path: string) => string) => string,
): void {
  const from = (path: string) => {
    const target = path.slice(path.indexOf(PROJECT_TOKEN.slice(1)) + PROJECT_TOKEN.length - 1).replaceAll("\\", "/");
    return JSON.stringify(posix.relative(`/${posix.dirname(file)}`, target));
  };
  builder.write(inProject(file), `// Written by \`agentpack eject\`.\n${code(from)}\n`);
}

export function reexport(builder: PlanBuilder, file: string, module: string): void {
  placeModule(builder, file, (from) => `export { default } from ${from(module)};`);
}
