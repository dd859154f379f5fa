// Which files of a package its hooks and servers run. It goes by the names in their text, so it is a guess.
import { posix } from "node:path";
import { groupBy } from "../../base/values.ts";
import type { Item, PackageContent } from "../../model/items.ts";
import type { Tree, TreeEntry } from "../../model/tree.ts";
import { powersOf } from "../powers.ts";
import { textOf } from "./files.ts";

const PROSE = /\.(mdc?|rst)$/i;
const MODULE = /\.([cm]?[jt]sx?|py|rb)$/;
const IMPORT_LINE = /^.*\b(import|require|require_relative|from)\b.*$/gm;
/** As in `bun run --cwd ${PLUGIN_ROOT} start`, where these files say what runs. */
const WHOLE_PACKAGE = /PLUGIN_ROOT\}?\/?(?![\w/}.])/;
const PROJECT_FILE = /^(package(-lock)?\.json|bun\.lockb?|pyproject\.toml|uv\.lock|requirements\.txt)$/;

/** For each such file, the first thing that leads to it, such as `hook Stop`. */
export function findScripts(tree: Tree, { items, extensions = [] }: PackageContent): Map<string, string> {
  const candidates = tree.entries.filter(({ path }) => !PROSE.test(path));
  const byName = groupBy(candidates, ({ path }) => posix.basename(path));
  const byStem = groupBy(
    candidates.filter(({ path }) => MODULE.test(path)),
    ({ path }) => stemOf(path),
  );
  const namedIn = (text: string) =>
    (text.match(/[\p{L}\p{N}_.@+-]+/gu) ?? []).flatMap((word) => byName.get(word) ?? []);
  const importedIn = (text: string) =>
    (
      text
        .match(IMPORT_LINE)
        ?.join("\n")
        .match(/[\w-]+/g) ?? []
    ).flatMap((word) => byStem.get(word) ?? []);

  const reached = new Map<TreeEntry, string>();
  function reach(entries: TreeEntry[], by: string): void {
    for (const entry of entries) if (!reached.has(entry)) reached.set(entry, by);
  }

  const starts = [
    ...items.map((item) => ({ by: `${item.kind === "mcp" ? "server" : item.kind} ${item.name}`, text: wordsOf(item) })),
    ...extensions.map(({ agent, path }) => ({ by: `the extension for ${agent}`, text: path })),
  ].filter(({ text }) => text);
  for (const { by, text } of starts) {
    const isStarted = ({ path }: TreeEntry) =>
      (path.includes(" ") && text.includes(path)) || (PROJECT_FILE.test(path) && WHOLE_PACKAGE.test(text));
    reach([...namedIn(text), ...importedIn(text), ...candidates.filter(isStarted)], by);
  }
  // The loop also visits what it adds.
  for (const [entry, by] of reached) {
    const text = textOf(tree, entry) ?? "";
    reach([...namedIn(text), ...importedIn(text)], by);
  }
  return new Map([...reached].map(([{ path }, by]) => [path, by]));
}

function wordsOf(item: Item): string {
  if (item.kind !== "mcp") return powersOf(item).join("\n");
  const server = item.definition;
  if (server.transport !== "stdio") return "";
  return [server.command, ...server.args, ...Object.values(server.env), server.cwd ? "PLUGIN_ROOT" : ""].join("\n");
}

/** The word by which another file imports it. */
function stemOf(path: string): string {
  const { dir, name } = posix.parse(path);
  return name === "index" || name === "__init__" ? posix.basename(dir) : name;
}
