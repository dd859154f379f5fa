import { AgentpackError } from "../base/errors.ts";
import type { Mode } from "./manifest.ts";

/** The module id under which the project's `.agents/` folder passes through the pipeline. */
export const OVERLAY = ".agents";
export const DEFAULT_MODE = "default";

/** Says what a mode switches on. */
export interface Selection {
  file(module: string, path: string): boolean;
  server(name: string): boolean;
}

export function findMode(modes: ReadonlyMap<string, Mode>, name: string): Mode {
  const mode = modes.get(name);
  if (mode) return mode;
  throw new AgentpackError("UNKNOWN_MODE", `agentpack.toml has no mode \`${name}\``, {
    hint: `Use one of: ${[...modes.keys()].join(", ")}`,
  });
}

/** The most specific selector decides, `disable` wins a tie, and without any the mode's base does. */
export function selectionOf(mode: Mode): Selection {
  const verdicts = new Map<string, boolean>();
  for (const selector of mode.enable) verdicts.set(normalise(selector), true);
  for (const selector of mode.disable) verdicts.set(normalise(selector), false);
  const fallback = mode.base === "all";
  return {
    server: (name) => verdicts.get(`mcp:${name}`) ?? fallback,
    file(module, path) {
      if (verdicts.size === 0) return fallback;
      const prefix = module === OVERLAY ? `${OVERLAY}:` : `package-path:${module}:`;
      for (let end = path.length; end > 0; end = path.lastIndexOf("/", end - 1)) {
        const verdict = verdicts.get(prefix + path.slice(0, end));
        if (verdict !== undefined) return verdict;
      }
      return verdicts.get(prefix) ?? verdicts.get(`package:${module}`) ?? fallback;
    },
  };
}

function normalise(selector: string): string {
  return selector
    .replaceAll("\\", "/")
    .replace(/:\.?\//, ":")
    .replace(/\/+$/, "");
}
