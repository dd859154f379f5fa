// Agents that load extensions from the project get a few lines there, which point into the ejected folder.
import { posix } from "node:path";
import { PROJECT_TOKEN } from "../../base/staged-json.ts";
import type { Draft } from "../../model/agent/plan.ts";
import { inProject } from "./draft.ts";

/** Writes the project's `file`. In `code`, `from(path)` is the quoted specifier of an ejected module. */
export function placeModule(draft: Draft, file: string, code: (from: (path: string) => string) => string): void {
  const from = (path: string) => {
    const target = path.slice(path.indexOf(PROJECT_TOKEN.slice(1)) + PROJECT_TOKEN.length - 1).replaceAll("\\", "/");
    return JSON.stringify(posix.relative(`/${posix.dirname(file)}`, target));
  };
  draft.write(inProject(file), `// Written by \`agentpack eject\`.\n${code(from)}\n`);
}

export function reexport(draft: Draft, file: string, module: string): void {
  placeModule(draft, file, (from) => `export { default } from ${from(module)};`);
}
