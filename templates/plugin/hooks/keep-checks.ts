// Written for Claude Code's hook protocol. The build translates it for the other agents.
import { json } from "node:stream/consumers";

const { tool_input } = (await json(process.stdin)) as { tool_input: { command: string } };

if (/\bgit\b.*\s--no-verify\b/.test(tool_input.command)) {
  console.error("my-plugin does not allow --no-verify. Fix what the checks report.");
  // Status 2 blocks the call, and the model reads the reason.
  process.exitCode = 2;
}
