// xterm, wired to a session. This is the only module that loads it.
import { Unicode11Addon } from "@xterm/addon-unicode11";
import { Terminal } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";
import { type Status, TerminalConnection } from "./connection.ts";
import { fittingFontSize, fontFamily } from "./fit.ts";
import { isFocusReport, muteQueries } from "./queries.ts";
import { openSocket } from "./socket.ts";

const THEME = {
  background: "#0e0f11",
  foreground: "#dfe1e5",
  cursor: "#5ed3c1",
  selectionBackground: "#5ed3c14d",
  black: "#25272c",
  red: "#f0766e",
  green: "#6fcf8f",
  yellow: "#e6bd6a",
  blue: "#74a7f7",
  magenta: "#c796f0",
  cyan: "#5ccfd1",
  white: "#c9ccd2",
  brightBlack: "#7b7f88",
  brightRed: "#ff9a93",
  brightGreen: "#94e5ad",
  brightYellow: "#f5d58f",
  brightBlue: "#9dc2ff",
  brightMagenta: "#dcb8fa",
  brightCyan: "#8be3e4",
  brightWhite: "#ffffff",
};

export type Emulator = ReturnType<typeof openEmulator>;

interface Options {
  sessionId: string;
  /** It scrolls when the grid does not fit. `host` is inside it. */
  pane: HTMLElement;
  host: HTMLElement;
  onStatus(status: Status): void;
  onGrid(label: string): void;
  onLeave(): void;
}

export function openEmulator({ sessionId, pane, host, onStatus, onGrid, onLeave }: Options) {
  const terminal = new Terminal({
    allowProposedApi: true,
    fontFamily: fontFamily(),
    theme: THEME,
    scrollback: 10_000,
    macOptionClickForcesSelection: true,
    windowOptions: { getWinSizeChars: true },
    linkHandler: {
      // The agent chooses a link's text, so the real address is shown first.
      hover: (_, url) => host.setAttribute("title", `${url}\nCtrl+click or ⌘+click to open`),
      leave: () => host.removeAttribute("title"),
      activate: (event, url) => (event.ctrlKey || event.metaKey) && window.open(url, "_blank", "noopener"),
    },
  });
  terminal.loadAddon(new Unicode11Addon());
  terminal.unicode.activeVersion = "11";
  terminal.open(host);

  const connection = new TerminalConnection({
    open: (events) => openSocket(sessionId, events),
    screen: {
      write: (bytes, onParsed) => terminal.write(bytes, onParsed),
      resize({ cols, rows }) {
        terminal.resize(cols, rows);
        onGrid(`${cols} × ${rows}`);
        scaleToPane();
      },
    },
    onStatus(status) {
      onStatus(status);
      if (status.state === "live") revealCursor();
    },
  });

  muteQueries(terminal.parser, () => !connection.mayAnswer);
  terminal.onData((data) => {
    if (connection.mayAnswer || !isFocusReport(data)) connection.send(new TextEncoder().encode(data));
  });
  terminal.onBinary((data) => connection.send(Uint8Array.from(data, (char) => char.charCodeAt(0))));
  terminal.attachCustomKeyEventHandler(isForProgram);

  let cursorWasInView = true;
  const listening = new AbortController();
  const observer = new ResizeObserver(scaleToPane);
  observer.observe(pane);
  pane.addEventListener("scroll", () => (cursorWasInView = cursorOverhang() === 0), listening);
  pane.addEventListener("click", () => terminal.focus(), listening);
  terminal.onCursorMove(() => cursorWasInView && revealCursor());
  scrollByTouch(terminal, pane, listening.signal);

  function isForProgram(event: KeyboardEvent): boolean {
    if (event.key === "F6") {
      event.preventDefault();
      if (event.type === "keydown") onLeave();
      return false;
    }
    const isCopy = event.ctrlKey && event.key === "c" && terminal.hasSelection();
    // Once it is copied, the next Ctrl+C interrupts again.
    if (isCopy) setTimeout(() => terminal.clearSelection());
    return !isCopy;
  }

  function scaleToPane() {
    terminal.options.fontSize = fittingFontSize(terminal, { width: pane.offsetWidth, height: pane.offsetHeight });
    revealCursor();
  }

  function revealCursor() {
    pane.scrollTop += cursorOverhang();
  }

  /** How far the pane must scroll to show the cursor's row and the few below it, where agents draw their status. */
  function cursorOverhang(): number {
    if (pane.scrollHeight <= pane.clientHeight) return 0;
    const rowHeight = host.offsetHeight / terminal.rows;
    const top = host.offsetTop + terminal.buffer.active.cursorY * rowHeight - pane.scrollTop;
    const bottom = Math.min(top + 5 * rowHeight, pane.scrollHeight - pane.scrollTop);
    return Math.trunc(top < 0 ? top : Math.max(0, bottom - pane.clientHeight));
  }

  return {
    focus: () => terminal.focus(),
    reconnect: () => connection.reconnect(),
    /** Types a key. A program may have asked for the other spelling of the arrows. */
    press(sequence: string, inApplicationMode = sequence) {
      terminal.input(terminal.modes.applicationCursorKeysMode ? inApplicationMode : sequence);
    },
    dispose() {
      listening.abort();
      observer.disconnect();
      connection.dispose();
      terminal.dispose();
    },
  };
}

/** xterm scrolls by wheel only. A drag that the pane has no room for goes to the history, or to the program. */
function scrollByTouch(terminal: Terminal, pane: HTMLElement, signal: AbortSignal): void {
  let lastY = 0;
  const start = ({ touches }: TouchEvent) => {
    lastY = touches[0]?.clientY ?? 0;
  };
  const move = ({ touches }: TouchEvent) => {
    const screen = terminal.element?.querySelector<HTMLElement>(".xterm-screen");
    const [touch, second] = touches;
    if (!screen || !touch || second) return;
    const rowHeight = screen.offsetHeight / terminal.rows;
    const lines = Math.trunc((lastY - touch.clientY) / rowHeight);
    lastY -= lines * rowHeight;
    const room = lines < 0 ? pane.scrollTop : pane.scrollHeight - pane.clientHeight - pane.scrollTop;
    if (lines === 0 || room >= 1) return;
    if (terminal.buffer.active.type === "normal") return terminal.scrollLines(lines);
    const { clientX, clientY } = touch;
    const deltaMode = WheelEvent.DOM_DELTA_LINE;
    screen.dispatchEvent(new WheelEvent("wheel", { bubbles: true, clientX, clientY, deltaY: lines, deltaMode }));
  };
  pane.addEventListener("touchstart", start, { signal, passive: true });
  pane.addEventListener("touchmove", move, { signal, passive: true });
}
