// Respells a package's references in a PowerShell line as environment variables, so that no path enters its text.

export interface References {
  /** A pattern for the names of the variables that stand for folders. */
  names: string;
  variableFor(name: string, option?: string): string;
  /** The variable for the package's folder. */
  root: string;
  /** Whether a `./path` names a file of the package. */
  startsAtRoot(path: string): boolean;
}

const WORD = /'(?:[^']|'')*'|"(?:[^"`]|`[\s\S]|"")*"|(?:\$\{[\w.:-]+\}|`[\s\S]|[^\s'"`;|&(){},=])+/g;
/** A backtick continues the line. */
const COMMAND_START = /(?<=(?:^|[;|({]|&&|(?<!`\r?)\n)[ \t]*)/y;

export function withPowerShellVariables(line: string, { names, variableFor, root, startsAtRoot }: References): string {
  const reference = new RegExp(
    String.raw`\$\{user_config\.([\w.-]+)\}|\$\{(?:env:)?(${names})\}|\$env:(${names})\b`,
    "g",
  );
  const respell = (text: string) =>
    text.replace(reference, (_all, option, braced, bare) => `\${env:${variableFor(braced ?? bare, option)}}`);

  return line.replace(WORD, (word, offset: number) => {
    const quote = /^['"]/.exec(word)?.[0];
    const text = quote ? word.slice(1, -1) : word;
    const isRelative = /^\.[\\/]/.test(text) && startsAtRoot(text.replaceAll("\\", "/"));
    const rest = isRelative ? text.slice(1) : text;
    if (!isRelative && text.search(reference) < 0) return word;
    // Unless a path goes on after it, a variable is an expression, as in `$env:NAME.Length`.
    if (!quote && !/[\\/]/.test(text)) return respell(word);

    const inner = quote === "'" ? fromSingleQuoted(rest, reference, respell) : respell(rest);
    COMMAND_START.lastIndex = offset;
    // A quoted first word is a string, and is not run.
    const call = !quote && COMMAND_START.test(line) ? "& " : "";
    return `${call}"${isRelative ? `\${env:${root}}` : ""}${inner}"`;
  });
}

/** Everything but the references stays text. */
function fromSingleQuoted(text: string, reference: RegExp, respell: (text: string) => string): string {
  return text
    .replaceAll("''", "'")
    .replace(new RegExp(`${reference.source}|[$\`"\u201c-\u201e]`, "g"), (found) =>
      found.length > 1 ? respell(found) : `\`${found}`,
    );
}
