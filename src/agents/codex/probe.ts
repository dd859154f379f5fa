import * as z from "zod/mini";
import type { AgentProbe, Listed } from "../../model/agent/probe.ts";
import { readJsonAs } from "../../pipeline/plan/listings.ts";

export const codexProbe: AgentProbe = {
  reads: [".agents/skills", ".codex/skills"],
  home: { ".codex/config.toml": "check_for_update_on_startup = false\nanalytics.enabled = false\n" },
  listings: () => [
    {
      args: ["debug", "prompt-input"],
      covers: ["skill", "command"],
      omits: {
        when: /allow_implicit_invocation\W*false/,
        reason: "Codex does not list what only the user can invoke",
      },
      read: readPrompt,
    },
  ],
};

/** Each skill is a line, whose path may start at one of the numbered roots above the list. */
function readPrompt(output: string): Listed[] | undefined {
  const messages = z.array(z.object({ content: z.optional(z.array(z.object({ text: z.optional(z.string()) }))) }));
  const block = readJsonAs(messages, output)
    ?.flatMap(({ content = [] }) => content)
    .findLast(({ text }) => text?.startsWith("<skills_instructions>"))?.text;
  const [, head, list] =
    /^(.*?)\n### Available skills\n(.*?)\n(?:###|<\/skills_instructions>)/s.exec(block ?? "") ?? [];
  if (head === undefined || list === undefined) return undefined;
  const roots = new Map([...head.matchAll(/^- `(r\d+)` = `(.+)`$/gm)].map(([, name, dir]) => [name, dir]));
  const skills: Listed[] = [];
  for (const line of list.split("\n")) {
    const [, name, path] = /^- (.+?): .*\(file: (.+)\)$/.exec(line) ?? [];
    if (!name || !path) return undefined;
    skills.push({ kind: "skill", name, path: path.replace(/^r\d+/, (root) => roots.get(root) ?? root) });
  }
  return skills;
}
