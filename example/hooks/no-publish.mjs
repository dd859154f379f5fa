import { json } from "node:stream/consumers";

const { tool_input } = await json(process.stdin);
if (/\bnpm\s+publish\b/.test(tool_input.command)) {
  console.error("Publishing is left to a person. Say that the release is ready.");
  // Exit status 2 blocks the call.
  process.exit(2);
}
