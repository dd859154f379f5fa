/** Ends a sequence that was cut off, then undoes colours, margins, mouse, focus, paste, report and keyboard modes. */
export const PLAIN =
  "\x18\x1b[0m\x1b7\x1b[r\x1b8\x1b[?7;25h\x1b[?1;9;66;1000;1002;1003;1004;1006;1016;2004;2026;2031;2048l\x1b[<99u\x1b[>4;0m";
export const ENTER_FULL_SCREEN = "\x1b[?1049h";
/** It moves the cursor even where there is no full screen to leave. */
export const LEAVE_FULL_SCREEN = "\x1b[?1049l";
