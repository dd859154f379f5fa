import type { Program } from "../model/context.ts";

// Filled in by scripts/build.mjs.
declare const PROGRAM_VERSION: string;
declare const PROGRAM_BUILD: string;

export const program: Program = {
  version: PROGRAM_VERSION,
  build: PROGRAM_BUILD,
  dir: __dirname,
  node: process.execPath,
};
