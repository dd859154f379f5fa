/** Makes `text` one word of a POSIX shell line. */
export function shellQuote(text: string): string {
  return /^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** Makes `text` one word of a PowerShell line, where curly quotes count as quotes. */
export function powershellQuote(text: string): string {
  return `'${text.replace(/['\u2018-\u201b]/g, "$&$&")}'`;
}

const PLAIN_PIECE =
  /(?<gap>[ \t]+)|'(?<single>[^']*)'|"(?<double>(?:[^"\\$`]|\$\w|\$\{\w+\})*)"|\\(?<escaped>.)|(?<bare>[\w@%+:,./=-]+|\$\w+|\$\{\w+\})|(?<other>[\s\S])/g;

/**
 * The words of a POSIX line that only starts one program: it holds quotes and variables that are set, and no other
 * syntax. An unquoted variable stays one word.
 */
export function plainWords(line: string, lookUp: (name: string) => string | undefined): string[] | undefined {
  let isPlain = !/^\s*\w+=/.test(line);
  const expand = (text: string) =>
    text.replace(/\$\{(\w+)\}|\$(\w+)/g, (_all, braced, bare) => {
      const value = lookUp(braced ?? bare);
      isPlain &&= value !== undefined;
      return value ?? "";
    });
  const words: (string | undefined)[] = [undefined];
  for (const { groups = {} } of line.trim().matchAll(PLAIN_PIECE)) {
    const { gap, single, double, escaped, bare, other } = groups;
    if (other) return undefined;
    const text = single ?? escaped ?? expand(double ?? bare ?? "");
    if (gap) words.push(undefined);
    else if (text || !bare) words.push((words.pop() ?? "") + text);
  }
  return isPlain ? words.filter((word) => word !== undefined) : undefined;
}

export function shellLine(words: string[]): string {
  return words.map(shellQuote).join(" ");
}
