import { readFileSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY } from "../../rig/files.ts";

/** The toy MCP server: its path, to run with `node`, and its source, to ship inside a package. */
export const TOY_SERVER = join(REPOSITORY, "test", "agents", "rig", "toy-server.mjs");
export const toyServerSource = () => readFileSync(TOY_SERVER, "utf8");
