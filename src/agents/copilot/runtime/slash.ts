import { readFully, writeFully } from "../../../base/descriptors.ts";
import { expandSlash } from "../slash.ts";

const { prompt } = JSON.parse(readFully(0)) as { prompt: string };
writeFully(1, JSON.stringify({ additionalContext: expandSlash(prompt, process.argv[2] ?? "") }));
