import { printable } from "../base/text.ts";
import type { Reporter } from "../model/context.ts";

interface Output {
  stderr(text: string): void;
  columns(): number | undefined;
}

interface Verbosity {
  quiet?: boolean;
  progress?: boolean;
  debug?: boolean;
}

const CLEAR_LINE = "\r\x1b[K";
const REDRAW_MS = 80;
const SPINNER = "|/-\\";

export function createReporter(output: Output, { quiet, progress = true, debug }: Verbosity): Reporter {
  const live = liveLine(output);
  const say = (message: string) => live.above(`${printable(message)}\n`);
  const warned = new Set<string>();
  return {
    info: (message) => quiet || say(message),
    debug: (message) => debug && say(`debug: ${message}`),
    warn(message) {
      if (!warned.has(message)) say(`warning: ${message}`);
      warned.add(message);
    },
    progress(label, work) {
      if (quiet || !progress) return work(() => {});
      if (output.columns() !== undefined) return live.show(label, work);
      say(label);
      return work(() => {});
    },
  };
}

/** One self-erasing line that shows the oldest running task. */
function liveLine(output: Output) {
  const tasks = new Set<{ text: string }>();
  let timer: NodeJS.Timeout | undefined;
  let frame = 0;

  function draw(): void {
    const [first] = tasks;
    const others = tasks.size > 1 ? ` (and ${tasks.size - 1} more)` : "";
    const line = first ? `${SPINNER[frame++ % SPINNER.length]} ${printable(first.text)}${others}` : "";
    output.stderr(CLEAR_LINE + line.slice(0, (output.columns() ?? 80) - 1));
  }

  return {
    above: (text: string) => output.stderr(tasks.size > 0 ? CLEAR_LINE + text : text),
    async show<T>(label: string, work: (update: (detail: string) => void) => Promise<T>): Promise<T> {
      const task = { text: label };
      tasks.add(task);
      timer ??= setInterval(draw, REDRAW_MS).unref();
      draw();
      try {
        return await work((detail) => {
          task.text = `${label} ${detail}`;
        });
      } finally {
        tasks.delete(task);
        draw();
        if (tasks.size === 0) {
          clearInterval(timer);
          timer = undefined;
        }
      }
    },
  };
}
