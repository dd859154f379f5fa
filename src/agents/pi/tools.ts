// pi's tools in the neutral words of hooks, and back.
import { asRecord } from "../../base/values.ts";
import type { Input, ToolEvent } from "../../runtime/hooks/extension-api.ts";
import { type ToolUse, toolPath } from "../../runtime/hooks/extension-hooks.ts";

export const DELEGATE = "delegate";

const OWN_NAMES = new Map([
  ["Bash", process.platform === "win32" ? ["bash", "powershell"] : ["bash"]],
  ["Read", ["read"]],
  ["Write", ["write"]],
  ["Edit", ["edit"]],
  ["Grep", ["grep"]],
  ["Glob", ["find", "ls"]],
]);

export function spell(name: string): string {
  return name.replace(/\W/g, "_");
}

export function ownToolNames(tool: string): string[] | undefined {
  const [, server, name = "*"] = /^mcp__(.+?)(?:__(.+))?$/.exec(tool) ?? [];
  return server ? [`mcp__${spell(server)}__${name.split("*").map(spell).join("*")}`] : OWN_NAMES.get(tool);
}

export function decode({ toolName, input }: ToolEvent, cwd: string): ToolUse[] {
  const use = (tool_name: string, tool_input: Input) => [{ tool_name, tool_input }];
  const { path, ...rest } = input;
  const inFile = (fields: Input) => ({ ...fields, file_path: toolPath(path, cwd) });
  switch (toolName) {
    case "bash":
    case "powershell":
      return use("Bash", { command: input.command });
    case "read":
      return use("Read", inFile(rest));
    case "write":
      return use("Write", inFile(rest));
    case "edit":
      return editsOf(input).flatMap(({ oldText, newText }) =>
        use("Edit", inFile({ old_string: oldText, new_string: newText })),
      );
    case "grep":
      return use("Grep", input);
    case "find":
    case "ls":
      return use("Glob", { pattern: "*", ...input });
    case DELEGATE:
      return use("Agent", { subagent_type: input.agent, prompt: input.task });
    default:
      return use(toolName, input);
  }
}

export function encode({ toolName, input }: ToolEvent, updated: Input): Input | undefined {
  const { file_path: path = input.path, ...rest } = updated;
  switch (toolName) {
    case "bash":
    case "powershell":
      return { ...input, command: updated.command ?? input.command };
    case "read":
    case "write":
      return { ...input, ...rest, path };
    case "edit": {
      const [edit, ...more] = editsOf(input);
      const edits = [{ oldText: rest.old_string ?? edit?.oldText, newText: rest.new_string ?? edit?.newText }];
      return more.length === 0 ? { path, edits } : undefined;
    }
    case DELEGATE:
      return { agent: updated.subagent_type ?? input.agent, task: updated.prompt ?? input.task };
    default:
      return updated;
  }
}

function editsOf(input: Input): Input[] {
  return Array.isArray(input.edits) && input.edits.length > 0 ? input.edits.map(asRecord) : [input];
}
