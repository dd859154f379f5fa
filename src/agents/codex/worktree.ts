import { basicString } from "../../base/edit/toml-spelling.ts";
import { asString } from "../../base/values.ts";
import { lineOf, splitLine } from "../../features/worktree/commands.ts";
import { carry, entriesOf, keepToItself, unreadable } from "../../features/worktree/native-files.ts";
import { GENERATED_COMMENT, type NativeFile, type WorktreeTool } from "../../model/agent/worktree.ts";
import { parseToml } from "../../model/toml.ts";

const FILE = ".codex/environments/environment.toml";
const DEFAULT_ICON = "run";

const environment: NativeFile = {
  path: FILE,
  write({ name, setup, setupWindows, cleanup, devCommands }) {
    const scripts = Object.entries({ setup, "setup.win32": setupWindows, cleanup })
      .filter(([, commands]) => commands.length > 0)
      .map(([header, commands]) => table(`[${header}]`, { script: commands.join("\n") }));
    const actions = devCommands.map((dev) =>
      table("[[actions]]", { name: dev.name, icon: dev.icon ?? DEFAULT_ICON, command: lineOf(dev) }),
    );
    const head = table(`${GENERATED_COMMENT}\nversion = 1`, { name });
    return scripts.length + actions.length > 0 ? [head, ...scripts, ...actions].join("\n") : undefined;
  },
  read(text, lose) {
    const document = parseToml(text, (problem) => unreadable(`${FILE}: ${problem}`));
    const top = carry(document, ["version", "name", "setup", "cleanup", "actions"], "", lose);
    if ((top.version ?? 1) !== 1) lose(`version ${top.version}`);
    const setup = carry(top.setup, ["script", "win32"], "setup", lose);
    return keepToItself(/CODEX_(WORKTREE|SOURCE_TREE)_PATH/, {
      name: top.name,
      setup: setup.script,
      "setup-windows": carry(setup.win32, ["script"], "setup.win32", lose).script,
      cleanup: carry(top.cleanup, ["script"], "cleanup", lose).script,
      "dev-commands": entriesOf(top.actions, "actions", lose).map((action) => {
        const { name, icon, command } = carry(action, ["name", "icon", "command"], "actions", lose);
        return { name, ...splitLine(asString(command) ?? ""), icon: icon === DEFAULT_ICON ? undefined : icon };
      }),
    });
  },
};

export const codexWorktree: WorktreeTool = {
  id: "codex",
  isDefault: true,
  reads: ["setup", "setup-windows", "cleanup", "dev-commands", "dev-commands.cwd", "dev-commands.icon"],
  files: [environment],
  notes: ({ setup, cleanup }) =>
    [...setup, ...cleanup].some(
      (line) => line.includes("ROOT_WORKTREE_PATH") && !line.includes("CODEX_SOURCE_TREE_PATH"),
    )
      ? ["ROOT_WORKTREE_PATH is not set there (write ${ROOT_WORKTREE_PATH:-$CODEX_SOURCE_TREE_PATH})"]
      : [],
};

function table(header: string, values: Record<string, string>): string {
  return `${header}\n${Object.entries(values)
    .map(([key, value]) => `${key} = ${readableString(value)}\n`)
    .join("")}`;
}

/** A script keeps its lines. Inside `"""`, a quote needs its backslash only before another, or at the end. */
function readableString(text: string): string {
  if (!text.includes("\n")) return basicString(text);
  const escaped = text.replace(/[^"\n]+|"(?="|$)/g, (run) => basicString(run).slice(1, -1));
  return `"""\n${escaped}"""`;
}
