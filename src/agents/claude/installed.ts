// What the user has set up in Claude Code itself, for the checks. No plan depends on it.
import { join } from "node:path";
import { hasCode } from "../../base/errors.ts";
import { parseJson } from "../../base/json.ts";
import { asRecord, asString } from "../../base/values.ts";
import type { Look } from "../../model/agent.ts";

export function settingsFiles(look: Look): string[] {
  const inProject = ["settings.json", "settings.local.json"].map((name) => join(look.workspace, ".claude", name));
  return [join(homeOf(look), "settings.json"), ...inProject];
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
