// Questions for a person at a terminal. Like all else that we say, they go to stderr and use no colour.
import { Writable } from "node:stream";
import { AgentpackError } from "../base/errors.ts";
import { plural, printable } from "../base/text.ts";
import type { Marketplace } from "../pipeline/resolve/marketplace.ts";
import type { Terminal } from "./session.ts";

const ROWS_SHOWN = 12;
/** What the prompt draws around a name and its description. */
const ROW_FRAME = 10;
const INTERRUPTED = 130;
// biome-ignore lint/suspicious/noControlCharactersInRegex: it matches terminal escapes
const COLOUR = /\x1b\[[39]\dm/g;

export async function pickPlugins(terminal: Terminal, { label, offers }: Marketplace): Promise<string[]> {
  const { autocompleteMultiselect, isCancel } = await import("@clack/prompts");
  const columns = terminal.columns() ?? 80;
  const texts = new Map(offers.map(({ name, description = "" }) => [name, `${name} ${description}`.toLowerCase()]));
  const chosen = await autocompleteMultiselect({
    message: `Choose from the ${plural(offers.length, "plugin")} of ${oneLine(label, columns)}`,
    options: offers.map(({ name, description, refusal }) => ({
      value: name,
      label: oneLine(refusal ? `${name} (cannot be added: ${refusal})` : name, columns - ROW_FRAME),
      // Only the row at the cursor shows its hint, which marks it even where the terminal cannot dim the others.
      hint: oneLine(description || "no description", columns - ROW_FRAME - name.length),
      disabled: refusal !== undefined,
    })),
    filter: (search, { value }) => texts.get(value)?.includes(search.trim().toLowerCase()) === true,
    required: true,
    maxItems: ROWS_SHOWN,
    output: withoutColour(terminal, columns),
  });
  if (isCancel(chosen))
    throw new AgentpackError("CANCELLED", "cancelled; nothing was added", { exitCode: INTERRUPTED });
  return chosen;
}

function oneLine(text: string, width: number): string {
  const characters = [...printable(text.replace(/\s+/g, " ").trim())];
  return characters.length > width ? `${characters.slice(0, Math.max(1, width - 1)).join("")}…` : characters.join("");
}

function withoutColour(terminal: Terminal, columns: number): Writable {
  const stream = new Writable({
    write(chunk, _encoding, done) {
      terminal.stderr(String(chunk).replace(COLOUR, ""));
      done();
    },
  });
  return Object.assign(stream, { columns });
}
