// A built root's `install.mjs`: copies the root that it lies in to Cursor's local plugins.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { AgentpackError, messageOf, usageError } from "../../../base/errors.ts";
import { printable } from "../../../base/text.ts";
import { asRecord } from "../../../base/values.ts";
import { installCopy, originalOf, removeCopy } from "../../../features/build/copy.ts";
import { ARTIFACT_MANIFEST, isFileList, PLUGIN_NAME } from "../../../features/build/listed-files.ts";
import { userDirectory } from "../../../model/home.ts";
import { cursorInstaller, localPlugin } from "../install.ts";

const USAGE = "Usage: node install.mjs [--replace | --uninstall]";

try {
  console.log(printable(run(process.argv.slice(2))));
} catch (error) {
  const expected = error instanceof AgentpackError ? error : undefined;
  console.error(printable(`error: ${messageOf(error)}${expected?.hint ? `\nhint: ${expected.hint}` : ""}`));
  process.exitCode = expected?.exitCode ?? 1;
}

function run(args: string[]): string {
  const flag = args.join(" ");
  if (flag === "--help" || flag === "-h") return USAGE;
  if (!["", "--replace", "--uninstall"].includes(flag)) throw usageError(`cannot make sense of \`${flag}\``, USAGE);

  const root = dirname(fileURLToPath(import.meta.url));
  const { application, files } = asRecord(JSON.parse(readFileSync(join(root, ARTIFACT_MANIFEST), "utf8")));
  const { name } = asRecord(application);
  if (typeof name !== "string" || !PLUGIN_NAME.test(name) || !isFileList(files)) {
    throw new AgentpackError("ARTIFACT_MANIFEST", `${ARTIFACT_MANIFEST} is damaged`, {
      hint: "Fetch the plugin again",
    });
  }
  const destination = localPlugin(userDirectory(process.env), name);
  if (flag === "--uninstall") return removeCopy(name, destination);
  return `${installCopy(name, originalOf(root, files), destination, flag === "--replace")}\n${cursorInstaller.afterwards}`;
}
