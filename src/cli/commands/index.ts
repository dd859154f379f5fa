import type { Command } from "commander";
import type { Action } from "../session.ts";

/** In the order of the help. */
export const COMMANDS: ((program: Command, action: Action) => void)[] = [];
