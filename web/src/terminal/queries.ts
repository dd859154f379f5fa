import type { IFunctionIdentifier, IParser } from "@xterm/xterm";

const CSI_QUERIES: IFunctionIdentifier[] = [
  // Device attributes.
  { final: "c" },
  { prefix: ">", final: "c" },
  // Status and cursor position.
  { final: "n" },
  { prefix: "?", final: "n" },
  // Modes.
  { intermediates: "$", final: "p" },
  { prefix: "?", intermediates: "$", final: "p" },
  // The terminal's version.
  { prefix: ">", final: "q" },
  // Window operations, of which only reports are switched on.
  { final: "t" },
];
const SETTING_QUERY = { intermediates: "$", final: "q" };
/** The palette, foreground, background and cursor. With `?` for a colour they ask; otherwise they set. */
const COLOUR_COMMANDS = [4, 10, 11, 12];

/** xterm answers a program's queries by itself. A handler that returns true keeps the query from it. */
export function muteQueries(parser: IParser, isMuted: () => boolean): void {
  for (const query of CSI_QUERIES) parser.registerCsiHandler(query, isMuted);
  parser.registerDcsHandler(SETTING_QUERY, isMuted);
  for (const command of COLOUR_COMMANDS) parser.registerOscHandler(command, (data) => data.includes("?") && isMuted());
}

/** These are sent unasked once a program turns them on. Several viewers would contradict each other. */
export const isFocusReport = (data: string) => data === "\x1b[I" || data === "\x1b[O";
