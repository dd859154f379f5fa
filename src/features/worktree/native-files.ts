// What the tools' files have in common.
import { AgentpackError } from "../../base/errors.ts";
import { parseJson } from "../../base/json.ts";
import { isRecord } from "../../base/values.ts";
import { parseYaml } from "../../base/yaml.ts";
import { GENERATED_COMMENT, type ImportedFields, type NativeFile } from "../../model/agent/worktree.ts";
import { FIELDS, isEmpty } from "./fields.ts";

type Lose = (what: string) => void;

/** A script that is `install` and nothing else. */
export function installScript(path: string, shebang: string): NativeFile {
  return {
    path,
    executable: true,
    write: ({ install }) => install && `${shebang}\n${GENERATED_COMMENT}\n${install.replace(/\n?$/, "\n")}`,
    read(text, lose) {
      const lines = text.replaceAll("\r\n", "\n").split("\n");
      const interpreter = lines[0]?.startsWith("#!") ? lines.shift()?.trim() : undefined;
      if (interpreter && !/^#! ?(\/usr)?\/bin\/(env )?(ba)?sh$/.test(interpreter)) {
        lose(`its first line, \`${interpreter}\``);
        return {};
      }
      const script = lines.filter((line, index) => index > 0 || line !== GENERATED_COMMENT).join("\n");
      return { install: script.replace(/^\n+|\n+$/g, "") };
    },
  };
}

/** `undefined` for an object with nothing to hold. */
export function jsonText(values: Record<string, unknown>): string | undefined {
  const held = withoutEmpty(values);
  return isEmpty(held) ? undefined : `${JSON.stringify(held, null, 2)}\n`;
}

export function withoutEmpty(values: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => !isEmpty(value)));
}

export function pick(values: Record<string, unknown>, keys: string[]): Record<string, unknown> {
  return Object.fromEntries(keys.flatMap((key) => (isEmpty(values[key]) ? [] : [[key, values[key]]])));
}

export function readJsonObject(text: string, file: string): Record<string, unknown> {
  return requireMapping(parseJson(text, file), file);
}

export function readYamlMapping(text: string, file: string): Record<string, unknown> {
  const document = parseYaml(text);
  if ("value" in document) return requireMapping(document.value ?? {}, file);
  throw unreadable(`${file} is not valid YAML (line ${document.line}: ${document.problem})`);
}

/** The table with only those keys. Every other key is lost, and so is a value that is no table. */
export function carry(value: unknown, keys: string[], at: string, lose: Lose): Record<string, unknown> {
  if (!isRecord(value)) {
    if (!isEmpty(value)) lose(`\`${at}\``);
    return {};
  }
  for (const key of Object.keys(value).filter((key) => !keys.includes(key))) lose(`\`${at ? `${at}.` : ""}${key}\``);
  return pick(value, keys);
}

export function entriesOf(value: unknown, at: string, lose: Lose): unknown[] {
  if (!Array.isArray(value) && !isEmpty(value)) lose(`\`${at}\``);
  return Array.isArray(value) ? value : [];
}

/** A field that names one of the tool's own variables goes into its `x-` block: anywhere else, that would be empty. */
export function keepToItself(variable: RegExp, { own, ...fields }: ImportedFields): ImportedFields {
  const bound = Object.keys(FIELDS).filter((key) => variable.test(JSON.stringify(fields[key] ?? "")));
  const shared = Object.keys(fields).filter((key) => !bound.includes(key));
  return { ...pick(fields, shared), own: { ...pick(fields, bound), ...own } };
}

export function unreadable(problem: string): AgentpackError {
  return new AgentpackError("WORKTREE_UNREADABLE", problem, { hint: "Correct the file" });
}

function requireMapping(value: unknown, file: string): Record<string, unknown> {
  if (isRecord(value)) return value;
  throw unreadable(`${file} does not hold keys and values`);
}
