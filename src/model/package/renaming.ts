// Rewrites the names by which a package's text refers to items and tools. It also runs in the hook engine.

/** Each table leads from a name as published to the agent's. It leaves out those that nothing would change. */
export interface Tables {
  /** Such as `kit:review`. */
  items?: Record<string, string>;
  /** Such as `/kit:review`, `$kit:review` and `/review`. */
  calls?: Record<string, string>;
  /** Names that count only where the text says that they are a subagent's. */
  subagents?: Record<string, string>;
  tools?: Record<string, string>;
  /** Such as `mcp__docs__`. */
  servers?: Record<string, string>;
}

export interface Renaming extends Tables {
  /** For a name that is in none of its own tables. All packages share these, or the work would grow with their square. */
  shared?: Tables;
}

const QUALIFIED = String.raw`[\w.-]*\w(?::[\w-]+)+(?![\w:-])`;
const NAME = String.raw`[\w-]+(?::[\w-]+)*`;
/** A bare `/review` may as well be a path, so it counts only where a command would stand. */
const BEFORE_A_CALL = String.raw`(?<=^|^[ \t]*[-*>] |(?:^|[\s(*|])\x60|\b(?:[Rr]un|[Uu]se|[Tt]ype|[Ii]nvoke|[Cc]all) )`;

const REFERENCE = new RegExp(
  [
    String.raw`(?<=(?:subagent_type|agent_type)["'\x60*]{0,2} ?[:=] ?["'\x60]?|\b(?:Task|Agent|[Ss]ubagent) ?\()(?<subagent>${NAME})`,
    String.raw`(?<![\w:/$-])(?<described>(?:(?<=[\x60*])${NAME}(?=[\x60*])|general-purpose|Explore))(?=[\x60*"']{0,2} (?:sub-?)?agents?\b)`,
    String.raw`(?<![\w.:@/$-])(?<call>[/$]${QUALIFIED})`,
    String.raw`${BEFORE_A_CALL}(?<bare>[/$][\w-]+)(?![\w/:-]|\.\w)`,
    String.raw`(?<![\w.:@-])(?<item>${QUALIFIED})`,
    String.raw`\b(?<server>mcp__[\w-]+?)(?<separator>__|(?![\w-]))`,
    // A plain word is a tool only if the text says so. In quotes or between bars, a name is part of a setting.
    String.raw`\b(?<tool>[A-Z][a-z]+(?=[\x60'"*]{0,2} tools?\b)|(?<!["'|./-])(?:(?:[A-Z][a-z]+){2,3}|[a-z]+(?:_[a-z]+){1,2})\b(?!["|./]\S))`,
  ].join("|"),
  "gm",
);

/** In these, `read_file` is the program's own function. */
const PROGRAM =
  /(^ *```(?:py(?:thon)?|[jt]sx?|(?:java|type)script|ru(?:by|st)|go|java|kotlin|swift|c|cpp|csharp|php|lua|(?:ba|z)?sh)\n[\s\S]*?(?:^ *```|(?![\s\S])))/m;

export function rename(text: string, renaming: Renaming): string {
  if (Object.keys(renaming).length === 0) return text;
  const cue = cueOf(renaming);
  if (text.search(cue) === -1) return text;
  const inProgram = { ...renaming, tools: undefined };
  return text
    .split(PROGRAM)
    .map((part, index) => replaceLines(part, cue, (line) => renameIn(line, index % 2 === 0 ? renaming : inProgram)))
    .join("");
}

const cues = new WeakMap<Renaming, RegExp>();
/** Every shared name is qualified. */
const QUALIFIED_CUE = String.raw`:[\w-]`;

/** Finds the lines that may need a change. `REFERENCE` is too slow to run over all of a package's text for each agent. */
function cueOf(renaming: Renaming): RegExp {
  const known = cues.get(renaming);
  if (known) return known;
  const { shared, ...own } = renaming;
  const names = Object.values(own).flatMap((table) => Object.keys(table ?? {}));
  const patterns = names.map((name) => {
    if (name.includes(":")) return QUALIFIED_CUE;
    return name.startsWith("mcp__") ? "mcp__" : name.replace(/\W/g, "\\$&");
  });
  const cue = new RegExp([...new Set(shared ? [QUALIFIED_CUE, ...patterns] : patterns)].join("|") || "(?!)", "g");
  cues.set(renaming, cue);
  return cue;
}

function replaceLines(text: string, cue: RegExp, replace: (line: string) => string): string {
  let result = "";
  let done = 0;
  for (const { index } of text.matchAll(cue)) {
    if (index < done) continue;
    const start = text.lastIndexOf("\n", index) + 1;
    const end = text.indexOf("\n", index) + 1 || text.length;
    result += text.slice(done, start) + replace(text.slice(start, end));
    done = end;
  }
  return result + text.slice(done);
}

function renameIn(text: string, renaming: Renaming): string {
  const find = (table: keyof Tables, key: string) =>
    entryOf(renaming[table], key) ?? entryOf(renaming.shared?.[table], key);
  return text.replace(REFERENCE, (whole, ...rest) => {
    const groups = rest.at(-1) as Record<string, string | undefined>;
    if (groups.server) {
      const prefix = find("servers", `${groups.server}__`);
      return (groups.separator ? prefix : prefix?.replace(/[-_]+$/, "")) ?? whole;
    }
    if (groups.subagent || groups.described) return find("subagents", whole) ?? find("items", whole) ?? whole;
    return find(groups.tool ? "tools" : groups.item ? "items" : "calls", whole) ?? whole;
  });
}

function entryOf(table: Record<string, string> | undefined, key: string): string | undefined {
  return table && Object.hasOwn(table, key) ? table[key] : undefined;
}
