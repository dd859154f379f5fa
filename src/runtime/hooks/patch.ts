import { resolve } from "node:path";
import type { HookCall } from "./call.ts";

/** Splits the `apply_patch` text of OpenAI's models into the `Write` and `Edit` calls that hooks expect. */
export function callsOfPatch(patch: string, call: HookCall): HookCall[] {
  const [, ...sections] = patch.split(/^[ \t]*\*\*\* (?=(?:Add|Update|Delete) File: )/m);
  return sections.flatMap((section) => {
    const [header = "", ...lines] = section.split(/\r?\n/);
    const [, action, path = ""] = /^(\w+) File: (.*)/.exec(header) ?? [];
    const linesAfter = (marks: string) =>
      lines.flatMap((line) => (marks.includes(line[0] ?? "*") ? [line.slice(1)] : []));
    const change = (tool: string, file: string, input: object): HookCall => ({
      ...call,
      tool_name: tool,
      tool_input: { file_path: resolve(call.cwd, file.trim()), ...input },
    });

    if (action === "Add") return [change("Write", path, { content: `${linesAfter("+").join("\n")}\n` })];
    const edit = { old_string: linesAfter("- ").join("\n"), new_string: linesAfter("+ ").join("\n") };
    const destination = /^[ \t]*\*\*\* Move to: (.*)/m.exec(section)?.[1];
    return [
      change("Edit", path, edit),
      ...(destination ? [change("Write", destination, { content: edit.new_string })] : []),
    ];
  });
}
