import { join, resolve } from "node:path";
import { hasCode } from "../../base/errors.ts";
import { parseJson } from "../../base/json.ts";
import { asRecord } from "../../base/values.ts";
import { BUNDLE, type Look, type Setup } from "../../model/agent.ts";
import { declaredNames, fileNames, skillNames, withoutEjected } from "../../plan/user-items.ts";

export const HOME_VARIABLE = "GEMINI_CLI_HOME";

export interface GeminiSetup extends Setup {
  /** The folder that holds `.gemini`. */
  home: string;
  limitsExtensions: boolean;
  disablesHooks: boolean;
}

export function surveyGemini(look: Look): GeminiSetup {
  const home = resolve(look.env(HOME_VARIABLE) ?? look.userDir);
  const roots = [look.workspace, home].map((dir) => join(dir, ".gemini"));
  const extensions = look
    .list(join(home, ".gemini", "extensions"))
    .flatMap((name) => (name === BUNDLE || name.endsWith(".json") ? [] : [join(home, ".gemini", "extensions", name)]));
  const folders = (name: string) => [...roots, ...extensions].map((dir) => join(dir, name));
  const settings = roots.map((dir) => readSettings(look, join(dir, "settings.json")));
  const manifests = extensions.map((dir) => readSettings(look, join(dir, "gemini-extension.json")));
  const setting = (table: string, key: string) =>
    settings.map((file) => asRecord(file[table])[key]).find((value) => value !== undefined);
  const allowed = setting("security", "allowedExtensions");

  return {
    home,
    limitsExtensions: Array.isArray(allowed) && allowed.length > 0,
    disablesHooks: setting("hooksConfig", "enabled") === false,
    taken: {
      skill: skillNames(
        look,
        ...folders("skills"),
        ...[home, look.workspace].map((dir) => join(dir, ".agents", "skills")),
      ),
      command: fileNames(look, ".toml", ...folders("commands")),
      subagent: withoutEjected(look, "subagent", declaredNames(look, ".md", ...folders("agents"))),
      mcp: [...settings, ...manifests].flatMap((file) => Object.keys(asRecord(file.mcpServers))),
    },
  };
}

/** A file that does not parse counts as empty. Gemini itself will say what is wrong with it. */
function readSettings(look: Look, file: string): Record<string, unknown> {
  try {
    return asRecord(parseJson(look.text(file) ?? "{}", file));
  } catch (error) {
    if (hasCode(error, "INVALID_JSON")) return {};
    throw error;
  }
}
