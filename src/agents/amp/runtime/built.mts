// The `index.js` of a built plugin. The build puts `PLUGIN` before this code.
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { anchorTable, rootsAt } from "../../../runtime/hooks/wrapper.ts";
import type { Amp } from "../plugin/api.ts";
import type { BuiltConfig } from "../plugin/config.ts";
import { connectHooks } from "../plugin/hooks.ts";

declare const PLUGIN: BuiltConfig;

export default async function plugin(amp: Amp): Promise<void> {
  const { name, skills, hooks } = PLUGIN;
  const roots = rootsAt(dirname(fileURLToPath(import.meta.url)), name, process.env);
  // The hooks come first, so that a skill that Amp refuses costs no guard.
  if (hooks.scripts.length > 0) connectHooks(amp, anchorTable(hooks, roots), process.env, new Map());
  for (const path of skills) await amp.registerSkill({ path });
}
