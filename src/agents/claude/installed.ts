// What the user has set up in Claude Code itself.

import { join } from "node:path";
import { hasCode } from "../../base/errors.ts";
import { parseJson } from "../../base/json.ts";
import { asRecord, asString } from "../../base/values.ts";
import type { Look, PluginIdentity } from "../../model/agent/agent.ts";
import { readSettings } from "../../pipeline/plan/user-items.ts";
import { asPositiveNumber } from "../../pipeline/read/fields.ts";

/** The context window of the default model, in characters. */
export const DEFAULT_WINDOW = 3_000_000;

export function settingsFiles(look: Look): string[] {
  const inProject = ["settings.json", "settings.local.json"].map((name) => join(look.workspace, ".claude", name));
  return [join(homeOf(look), "settings.json"), ...inProject];
}

export function permissionRules(look: Look): { file: string; rule: string }[] {
  return settingsFiles(look).flatMap((file) => {
    const { allow, ask, deny } = asRecord(readSettings(look, file).permissions);
    return [deny, ask, allow].flat().flatMap((rule) => (typeof rule === "string" ? { file, rule } : []));
  });
}

/** The room for the list of skills, in characters, if the user's settings give it. */
export function budgetInSettings(look: Look): number | undefined {
  const fractions = settingsFiles(look).map((file) =>
    asPositiveNumber(readSettings(look, file).skillListingBudgetFraction),
  );
  const fraction = fractions.findLast(Boolean);
  return fraction && Math.round(fraction * DEFAULT_WINDOW);
}

/** The ids of the installed plugins that are one of these packages. */
export function installedCopies(look: Look, packages: PluginIdentity[]): string[] | undefined {
  if (packages.length === 0) return undefined;
  const ids = look.keys(join(homeOf(look), "plugins", "installed_plugins.json"), ["plugins"]);
  const copies = ids.filter((id) => packages.some(({ name, plugin }) => [name, plugin].includes(id.split("@")[0])));
  return copies.length > 0 ? copies : undefined;
}

export function installedPlugins(look: Look): { name: string; version?: string }[] {
  const file = join(homeOf(look), "plugins", "installed_plugins.json");
  try {
    const { plugins } = asRecord(parseJson(look.text(file) ?? "{}", file));
    return Object.entries(asRecord(plugins)).flatMap(([id, installs]) =>
      [installs]
        .flat()
        .map((install) => ({ name: id.replace(/@.*/, ""), version: asString(asRecord(install).version) })),
    );
  } catch (error) {
    if (hasCode(error, "INVALID_JSON")) return [];
    throw error;
  }
}

function homeOf(look: Look): string {
  return look.env("CLAUDE_CONFIG_DIR") ?? join(look.userDir, ".claude");
}
