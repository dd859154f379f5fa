// Rewrites the placeholders of Gemini, pi and Copilot as Claude Code's, which are the neutral ones.
import { unique } from "../../base/values.ts";
import type { Command } from "../../model/package/items.ts";
import { parseToml } from "../../model/toml.ts";
import { withImports } from "./context-files.ts";
import type { Found } from "./discover.ts";
import { OVERLAY_LAYOUT } from "./layouts.ts";
import { type Reading, unusable, warn } from "./reading.ts";

type Text = Pick<Command, "fields" | "body" | "publishedBody">;

const GEMINI_ARGUMENTS = "{{args}}";
const COPILOT_INPUT = /\$\{input:([\w-]+)(?:[:|]([^}\n]*))?\}/g;
const COPILOT_MODES: unknown[] = ["agent", "ask", "edit", "plan"];

export function inNeutralSyntax(reading: Reading, { kind, flavor, file, isContext }: Found, text: Text): Text {
  if (isContext && reading.layout !== OVERLAY_LAYOUT)
    return { ...text, body: withImports(reading, file.path, text.body) };
  if (kind !== "command" || !flavor) return text;
  return { gemini: fromGemini, pi: fromPi, copilot: fromCopilot }[flavor](text, file.path, reading);
}

/** `${extensionPath}` stays, as one of the names for a package's root. */
export function withoutGeminiVariables(text: string, project: string): string {
  return text
    .replace(/\$\{(?:\/|pathSeparator)\}/g, "/")
    .replace(/\$\{(?:workspacePath|GEMINI_PROJECT_DIR)\}|\$GEMINI_PROJECT_DIR\b/g, () => project);
}

/** `body` is the whole TOML file. */
function fromGemini({ body }: Text, path: string): Text {
  const refuse = (problem: string) => unusable(`${path} is not valid TOML (${problem})`);
  const { prompt, description } = parseToml(body.replace(/\r\n?/g, "\n"), refuse);
  if (typeof prompt !== "string" || !prompt.trim()) throw unusable(`${path} has no \`prompt\``);
  const neutral = withNeutralInjections(prompt, path).split(GEMINI_ARGUMENTS).join("$ARGUMENTS");
  return {
    fields: description === undefined ? {} : { description },
    body: `${neutral.trimEnd()}\n`,
    publishedBody: prompt,
  };
}

/** `!{command}` and `@{file}`, which end at the matching brace. */
function withNeutralInjections(prompt: string, path: string): string {
  const opening = /[!@]\{/g;
  let result = "";
  let done = 0;
  for (let match = opening.exec(prompt); match; match = opening.exec(prompt)) {
    let end = opening.lastIndex;
    for (let depth = 1; depth > 0; end++) {
      if (end === prompt.length) throw unusable(`${path} has a \`${match[0]}\` that is never closed`);
      if (prompt[end] === "{") depth++;
      else if (prompt[end] === "}") depth--;
    }
    const inner = prompt.slice(opening.lastIndex, end - 1).trim();
    result += prompt.slice(done, match.index);
    // Gemini runs it wherever it stands. The neutral form counts only apart from a word.
    const gap = /[\w`]/.test(prompt[match.index - 1] ?? "") || match.index === done ? " " : "";
    result += match[0] === "@{" ? `@${inner}` : (match.index > 0 ? gap : "") + shellInjection(inner);
    done = opening.lastIndex = end;
  }
  return result + prompt.slice(done);
}

function shellInjection(command: string): string {
  // Gemini passes the arguments to a shell as one word.
  const quoted = command.replace(/"(?:\\.|[^"\\])*"|'[^']*'|\{\{args\}\}/g, (word) =>
    word === GEMINI_ARGUMENTS ? `"${word}"` : word,
  );
  return /[`\n]/.test(quoted) ? `\n\`\`\`!\n${quoted}\n\`\`\`\n` : `!\`${quoted}\``;
}

function fromPi({ fields, body }: Text, path: string, reading: Reading): Text {
  const [slice] = /\$\{(?:@|\d+|ARGUMENTS):[^}\n]*\}/.exec(body) ?? [];
  if (slice) warn(reading, "SYNTAX_NOT_PORTABLE", path, `${path} uses \`${slice}\`, which only pi fills in`);
  return { fields, body: body.split("$@").join("$ARGUMENTS") };
}

function fromCopilot({ fields: published, body }: Text): Text {
  const { agent, ...fields } = published;
  if (agent !== undefined && !COPILOT_MODES.includes(agent)) fields.agent = agent;
  if (Array.isArray(fields.model)) fields.model = fields.model[0];
  const inputs = unique([...body.matchAll(COPILOT_INPUT)].map(([, name]) => `<${name}>`));
  if (inputs.length === 0) return { fields, body };

  fields["argument-hint"] ??= inputs.join(" ");
  if (inputs.length === 1) return { fields, body: body.replace(COPILOT_INPUT, () => "$ARGUMENTS") };
  // A value may be several words, so positions cannot tell them apart.
  const named = body.replace(COPILOT_INPUT, (_, name, hint) => (hint ? `<${name}: ${hint}>` : `<${name}>`)).trimEnd();
  return {
    fields,
    body: `${named}\n\nTake ${inputs.join(", ")} from this request, and ask for any that it lacks: $ARGUMENTS\n`,
  };
}
