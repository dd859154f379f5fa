import { readFully, writeFully } from "../../../base/descriptors.ts";
import { expandSlash } from "../slash.ts";

const { prompt } = JSON.parse(readFully(0)) as { prompt: string };
const [plugin = "", ...ejected] = process.argv.slice(2);
writeFully(1, JSON.stringify({ additionalContext: expandSlash(prompt, plugin, ejected) }));
