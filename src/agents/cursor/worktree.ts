import { carry, entriesOf, jsonText, pick, readJsonObject } from "../../features/worktree/native-files.ts";
import { isReservedKey } from "../../features/worktree/spec.ts";
import type { NativeFile, WorktreeTool } from "../../model/agent/worktree.ts";

const WORKTREES = ".cursor/worktrees.json";
const ENVIRONMENT = ".cursor/environment.json";
const UNIX = "setup-worktree-unix";
const WINDOWS = "setup-worktree-windows";
const FALLBACK = "setup-worktree";
const SETUP_KEYS = [UNIX, WINDOWS, FALLBACK];
const TERMINAL_KEYS = ["name", "command", "description"];

/** Cursor takes a bare string for a script's path, so commands are always a list. */
const worktrees: NativeFile = {
  path: WORKTREES,
  write: ({ setup, setupWindows, foreign, own }) =>
    jsonText({ [UNIX]: setup, [WINDOWS]: setupWindows, ...pick({ ...foreign, ...own }, SETUP_KEYS) }),
  read(text, lose) {
    const written = readJsonObject(text, WORKTREES);
    const keys = carry(written, SETUP_KEYS, "", lose);
    for (const key of [UNIX, WINDOWS].filter((key) => Array.isArray(written[key]) && !keys[key] && keys[FALLBACK]))
      lose(`an empty \`${key}\` beside \`${FALLBACK}\``);
    const listAt = (key: string) => (Array.isArray(keys[key]) ? keys[key] : undefined);
    const verbatim = SETUP_KEYS.filter((key) => key === FALLBACK || !listAt(key));
    return { setup: listAt(UNIX), "setup-windows": listAt(WINDOWS), own: pick(keys, verbatim) };
  },
};

const environment: NativeFile = {
  path: ENVIRONMENT,
  write({ install, terminals, foreign, own }) {
    const native = { ...foreign, ...own };
    return jsonText({
      install,
      terminals: terminals.map((terminal) => pick(terminal, TERMINAL_KEYS)),
      ...pick(native, Object.keys(native).filter(isNativeKey).sort()),
    });
  },
  read(text, lose) {
    const { install, terminals, ...rest } = readJsonObject(text, ENVIRONMENT);
    return {
      install,
      terminals: entriesOf(terminals, "terminals", lose).map((entry) => carry(entry, TERMINAL_KEYS, "terminals", lose)),
      own: carry(rest, Object.keys(rest).filter(isNativeKey), "", lose),
    };
  },
};

export const cursorWorktree: WorktreeTool = {
  id: "cursor",
  isDefault: true,
  reads: ["setup", "setup-windows", "install", "terminals", "terminals.description"],
  nativeKeys: "any",
  files: [worktrees, environment],
};

function isNativeKey(key: string): boolean {
  return !isReservedKey(key) && !SETUP_KEYS.includes(key);
}
