// One module for both versions of OpenCode: the first calls `server`, the second `setup`.
import { readFileSync } from "node:fs";
import { BUNDLE } from "../../../model/agent.ts";
import { CONTENTS_FILE, type Contents } from "../plugin/contents.ts";
import { type HostOf1, hooksFor1 } from "../plugin/version-1.ts";
import { type HostOf2, setUp2 } from "../plugin/version-2.ts";

const contents = () => JSON.parse(readFileSync(new URL(CONTENTS_FILE, import.meta.url), "utf8")) as Contents;

export default {
  id: BUNDLE,
  server: async (host: HostOf1) => hooksFor1(host, contents(), process.env, process.argv.includes("run")),
  setup: (host: HostOf2) => setUp2(host, contents(), process.env),
};
