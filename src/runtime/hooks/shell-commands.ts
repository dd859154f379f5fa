const TOKEN =
  /[ \t]*(?:(&&|\|\||[;|\n])|(?:[12]?>[ \t]*\/dev\/null|2>&1)(?=[\s;|&]|$)|((?:'[^']*'|"(?:\\[^\n]|[^"\\$`]|\$(?="))*"|\\[^\n]|[^\s'"\\$`;|&<>(){}#])+)|$)/y;

/**
 * The words of each simple command in a shell line. Gives `undefined` for a line that does more than chain
 * commands (redirection, substitution, grouping), since its words would not tell what it does.
 */
export function simpleCommands(line: string): string[][] | undefined {
  const commands: string[][] = [[]];
  TOKEN.lastIndex = 0;
  while (TOKEN.lastIndex < line.length) {
    const token = TOKEN.exec(line);
    if (!token) return undefined;
    if (token[1]) commands.push([]);
    else if (token[2]) commands.at(-1)?.push(unquote(token[2]));
  }
  return commands.filter((words) => words.length > 0);
}

function unquote(word: string): string {
  return word.replace(
    /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/gs,
    (_all, single?: string, double?: string, escaped?: string) =>
      single ?? escaped ?? double?.replace(/\\([$`"\\])/g, "$1") ?? "",
  );
}

/** Programs that only read, each with the arguments that would make it write or run something. */
const READERS = new Map<string, RegExp | undefined>([
  ...[
    "cat",
    "cd",
    "cut",
    "diff",
    "du",
    "echo",
    "grep",
    "head",
    "ls",
    "nl",
    "pwd",
    "stat",
    "tail",
    "tr",
    "true",
    "wc",
  ].map((name): [string, undefined] => [name, undefined]),
  ["find", /^-(exec|ok|delete|fprint|fls)/],
  ["rg", /^--(pre|hostname-bin)/],
  ["sort", /^(-[^-]*o|--o|--co)/],
  ["git", /^(--ou|--ext|--op|-[^-]*O)/],
]);
const GIT_READS = ["blame", "diff", "grep", "log", "ls-files", "rev-parse", "show", "status"];

export function onlyReads([program = "", ...args]: string[]): boolean {
  if (program === "sed") {
    const [flag, script = "", ...files] = args;
    return flag === "-n" && /^\d+(,(\d+|\$))?p$/.test(script) && !files.some((file) => file.startsWith("-"));
  }
  if (program === "git" && !GIT_READS.includes(args[0] ?? "")) return false;
  return READERS.has(program) && !args.some((arg) => READERS.get(program)?.test(arg));
}
