// Copilot expands `/plugin:name` only on its interactive screen. Elsewhere the prompt arrives as typed.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pluginDir } from "../../model/agent/agent.ts";

/**
 * The text that the prompt calls for, with its arguments filled in, if it names a command or skill of a plugin below `root`.
 * The `ejected` ones lie among the user's own, and are called by their bare names.
 */
export function expandSlash(prompt: string, root: string, ejected: string[] = []): string | undefined {
  const names = ejected.length > 0 ? `()(${ejected.join("|")})` : String.raw`(\w[\w.-]*):([\w-]+)`;
  const [, owner = "", name, text = ""] = new RegExp(`^/${names}(?:\\s+(.*))?$`, "s").exec(prompt.trim()) ?? [];
  if (!name) return undefined;
  const plugin = owner ? join(root, pluginDir(owner)) : root;
  const skill = join(plugin, "skills", name, "SKILL.md");
  const file = [join(plugin, "commands", `${name}.md`), skill].find(existsSync);
  if (!file) return undefined;

  const words = [...text.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(
    ([word, double, single]) => double ?? single ?? word,
  );
  const body = readFileSync(file, "utf8").replace(/^---\n.*?\n---(\n|$)/s, "");
  const folder = `The folder of this skill is ${dirname(skill)}.\n\n`;
  // An ejected command is a skill that explains its placeholders itself.
  if (ejected.length > 0) return folder + body;
  // Numbers count from `$0`, so a text without that one means something else by `$1`.
  const placeholder = body.includes("$0") ? /\$ARGUMENTS|(?<![\\$])\$(\d)(?![\dA-Za-z]|[.,]\d)/g : /\$ARGUMENTS()/g;
  const filled = body.replace(placeholder, (_whole, position?: string) =>
    position ? (words[Number(position)] ?? "") : text,
  );
  return file === skill ? folder + filled : filled;
}
