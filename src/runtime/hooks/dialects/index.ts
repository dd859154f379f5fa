import type { HookDialect } from "../../../model/package/items.ts";
import { claudeDialect } from "./claude.ts";
import { copilotDialect } from "./copilot.ts";
import { cursorDialect } from "./cursor.ts";
import type { Dialect } from "./dialect.ts";
import { geminiDialect } from "./gemini.ts";

export const DIALECTS: Record<HookDialect, Dialect> = {
  claude: claudeDialect,
  cursor: cursorDialect,
  copilot: copilotDialect,
  gemini: geminiDialect,
};
