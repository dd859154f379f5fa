// Brings the manifests of other layouts into the shape of Claude Code's.
import { posix } from "node:path";
import { parseYaml } from "../../base/frontmatter.ts";
import { decodeText, listSome } from "../../base/text.ts";
import { asRecord, asString, isRecord, mapValues } from "../../base/values.ts";
import { asPositiveNumber } from "./fields.ts";
import { type File, find, findFile, pathsBelow } from "./files.ts";
import {
  APM_MANIFEST,
  GEMINI_MANIFEST,
  LIST_KEYS,
  PI_MANIFEST,
  PORTABLE_MANIFESTS,
  VENDOR_MANIFESTS,
} from "./layouts.ts";
import { quietly, type Reading, readJsonObject, readWithin, unlessUnusable, unusable, warn } from "./reading.ts";
import { withoutGeminiVariables } from "./syntax.ts";

type Fields = Record<string, unknown>;

const ITEM_KEYS = [...Object.values(LIST_KEYS), "hooks", "mcpServers", "lspServers"];
const VENDOR_SECTIONS: Record<string, string> = { codex: "com.openai", copilot: "com.github.copilot" };
const SYNONYMS = new Map([
  ["commands", "prompts"],
  ["rules", "instructions"],
]);

/** `name` is the path under which the layout lists it. */
export function readManifest(reading: Reading, name: string, file: File): Fields {
  if (name === APM_MANIFEST) return fromApm(reading, file);
  const data = readJsonObject(reading, file);
  if (name === GEMINI_MANIFEST) return fromGemini(reading, data);
  if (name === PI_MANIFEST) return fromPi(reading, data);
  return PORTABLE_MANIFESTS.includes(name) ? fromPortable(reading, data) : data;
}

/** Each vendor lists items under its own name in `extensions`, counting from the root or from a folder of that name. */
function fromPortable({ root, layout }: Reading, data: Fields): Fields {
  const sections = Object.entries(asRecord(data.extensions));
  // An agent that the author has a section for takes no other vendor's.
  const own = sections.filter(([vendor]) => vendor === VENDOR_SECTIONS[layout.format ?? ""]);
  const others = sections.filter(([vendor]) => !layout.format || !Object.values(VENDOR_SECTIONS).includes(vendor));
  const vendors = [["", data] as const, ...(own.length > 0 ? own : others)];
  const lists = ITEM_KEYS.map((key) => {
    const valueIn = (section: unknown) => asRecord(section)[key] ?? asRecord(section)[SYNONYMS.get(key) ?? key];
    const values = vendors.flatMap(([vendor, section]) => {
      const value = valueIn(section);
      return [asRecord(value).paths ?? value ?? []]
        .flat()
        .map((path) =>
          typeof path === "string" && vendor && find(root, `${vendor}/${path}`) ? `${vendor}/${path}` : path,
        );
    });
    return [key, values.length > 0 || valueIn(data) ? values : undefined];
  });
  return { ...identityOf(data), ...Object.fromEntries(lists) };
}

function fromGemini(reading: Reading, data: Fields): Fields {
  const has = (path: string) => findFile(reading.root, path);
  // A plugin for other agents tells them the same in its own way, by a hook or a skill.
  const isTwin = !reading.layout.format && VENDOR_MANIFESTS.some(has) && !has("agentpack.toml");
  return {
    ...identityOf(data),
    mcpServers: isRecord(data.mcpServers) ? mapValues(data.mcpServers, geminiServer) : data.mcpServers,
    contextFileName: isTwin ? undefined : (data.contextFileName ?? has("GEMINI.md")?.path),
  };
}

function geminiServer(server: unknown): unknown {
  if (!isRecord(server)) return server;
  const timeout = asPositiveNumber(server.timeout);
  const isSse = !server.httpUrl && /\/sse\/?(?:\?|$)/.test(asString(server.url) ?? "");
  return {
    ...mapValues(server, withNeutralVariables),
    ...(isSse && { type: server.type ?? "sse" }),
    ...(server.cwd === "${workspacePath}" && { cwd: undefined }),
    timeout: undefined,
    tool_timeout_sec: timeout && timeout / 1000,
  };
}

function withNeutralVariables(value: unknown): unknown {
  if (typeof value === "string") return withoutGeminiVariables(value, ".").replace(/\$([A-Z_][A-Z\d_]*)\b/g, "${$1}");
  if (Array.isArray(value)) return value.map(withNeutralVariables);
  return isRecord(value) ? mapValues(value, withNeutralVariables) : value;
}

function fromPi(reading: Reading, data: Fields): Fields {
  const listed = (key: string) => {
    // Without a `pi` key, the folder of that name stands in.
    if (!isRecord(data.pi)) return find(reading.root, key) && key;
    const value = data.pi[key];
    return value == null ? undefined : [value].flat().map((path) => withoutNodeModules(reading, path));
  };
  return {
    ...identityOf(data),
    name: asString(data.name)?.replace(/^@[^/]*\//, ""),
    skills: listed("skills"),
    commands: listed("prompts"),
    piExtensions: listed("extensions"),
  };
}

/** `node_modules/<name>/x` is in the package after all if it holds the source of `<name>`, as a workspace does. */
function withoutNodeModules(reading: Reading, path: unknown): unknown {
  const [, folder, name, rest = ""] =
    /^(?:\.\/)?(node_modules\/((?:@[^/]+\/)?[^/]+))(.*)$/.exec(asString(path) ?? "") ?? [];
  if (!folder || find(reading.root, folder)) return path;
  const quiet = quietly(reading);
  const owner = [...pathsBelow(reading.root)].find((candidate) => {
    const file = posix.basename(candidate) === PI_MANIFEST && findFile(reading.root, candidate);
    return file && unlessUnusable(quiet, () => readJsonObject(quiet, file))[0]?.name === name;
  });
  return owner ? posix.dirname(owner) + rest : path;
}

function fromApm(reading: Reading, file: File): Fields {
  const data = parseYaml(decodeText(readWithin(reading, "configBytes", file)));
  if (!isRecord(data)) throw unusable(`${file.path} is not a YAML map`);
  const needed = Object.values(asRecord(data.dependencies))
    .flat()
    .flatMap((entry) => asString(asRecord(entry).name ?? asRecord(entry).git ?? entry) ?? []);
  if (needed.length > 0)
    warn(
      reading,
      "DEPENDENCIES_NOT_FOLLOWED",
      file.path,
      `The dependencies in ${file.path} are not followed: ${listSome(needed)}`,
    );
  return identityOf(data);
}

function identityOf({ name, version, description, license }: Fields): Fields {
  return { name, version, description, license };
}
