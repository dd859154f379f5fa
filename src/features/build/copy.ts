// Installs a root by copying it. A receipt in the copy says which files are ours; no other file is ever touched.
// `install.mjs` carries this code, so it loads no library.
import { lstatSync, readFileSync, rmdirSync, rmSync } from "node:fs";
import { join, posix } from "node:path";
import { AgentpackError, hasCode } from "../../base/errors.ts";
import { ifExists, readIfExists, writeFileAtomic } from "../../base/files.ts";
import { sha256 } from "../../base/hash.ts";
import { asRecord } from "../../base/values.ts";
import { ARTIFACT_MANIFEST, type Contents, contentsOf, isFileList, type ListedFile, stateOf } from "./listed-files.ts";

export const RECEIPT = ".agentpack-receipt.json";
const RECEIPT_VERSION = 1;

export interface Original {
  dir: string;
  files: ListedFile[];
}

/** What a copy of `folder` holds. A whole root takes its manifest along. */
export function originalOf(root: string, listed: ListedFile[], folder?: string): Original {
  const manifest = { path: ARTIFACT_MANIFEST, sha256: sha256(readFileSync(join(root, ARTIFACT_MANIFEST))) };
  const prefix = folder ? `${folder}/` : "";
  const files = [...listed, { ...manifest, mode: "644" as const }]
    .filter(({ path }) => path.startsWith(prefix))
    .map(({ path, sha256, mode }) => ({ path: path.slice(prefix.length), sha256, mode }));
  return { dir: join(root, prefix), files };
}

/** Says what it did, as a sentence about `name`. */
export function installCopy(name: string, { dir, files }: Original, destination: string, replace = false): string {
  refuseDamaged(dir, files);
  const { contents, owned } = inspect(destination);
  refuseOthersFiles(destination, contents, owned ?? [], files);

  const states = files.map((file) => stateOf(destination, contents, file));
  const isSameBuild = JSON.stringify(owned) === JSON.stringify(files);
  if (isSameBuild && states.every((state) => state === "intact")) return `${name} is already in ${destination}`;
  if (owned && !replace && (!isSameBuild || states.includes("modified"))) {
    throw new AgentpackError("INSTALL_DIFFERS", `${destination} holds ${name} with other content`, {
      hint: "Add --replace to overwrite that copy",
    });
  }

  const wanted = new Set(files.map(({ path }) => path));
  const stale = (owned ?? []).filter(({ path }) => !wanted.has(path) && contents.has(path));
  for (const { path } of stale) removeFile(destination, path);
  // The receipt goes first, so that an interrupted copy is still ours.
  writeFileAtomic(join(destination, RECEIPT), `${JSON.stringify({ receiptVersion: RECEIPT_VERSION, files })}\n`);
  for (const { path, mode } of files) {
    const target = join(destination, path);
    if (contents.get(path) === "other") rmSync(target);
    writeFileAtomic(target, readFileSync(join(dir, path)), { mode: mode === "755" ? 0o755 : 0o644 });
  }
  return `Copied ${name} to ${destination}`;
}

/** A file that was edited since the copy stays, and the answer names it. */
export function removeCopy(name: string, destination: string): string {
  const { contents, owned } = inspect(destination);
  if (!owned && contents.size === 0) return `${name} is not in ${destination}`;
  if (!owned) {
    throw new AgentpackError(
      "INSTALL_FOREIGN",
      `${destination} was not installed by agentpack, so nothing in it was removed`,
      {
        hint: "Delete the folder yourself if you no longer want it",
      },
    );
  }
  const intact = owned.filter((file) => stateOf(destination, contents, file) === "intact");
  for (const { path } of intact) removeFile(destination, path);
  removeFile(destination, RECEIPT);
  const kept = [...contentsOf(destination).keys()].sort();
  return `Removed ${name} from ${destination}${kept.length > 0 ? `. Kept what you added or edited: ${kept.join(", ")}` : ""}`;
}

function refuseDamaged(dir: string, files: ListedFile[]): void {
  const contents = contentsOf(dir, [".git", "node_modules"]);
  for (const file of files) {
    const state = stateOf(dir, contents, file);
    if (state === "intact") continue;
    const code = state === "missing" ? "ARTIFACT_MISSING" : "ARTIFACT_MODIFIED";
    throw new AgentpackError(code, `${join(dir, file.path)} is ${state}, so nothing was installed`, {
      hint: "Build or fetch the plugin again",
    });
  }
}

function inspect(destination: string): { contents: Contents; owned?: ListedFile[] } {
  if (ifExists(() => lstatSync(destination))?.isDirectory() === false) {
    throw new AgentpackError("INSTALL_FOREIGN", `${destination} is a link or a file, not a copy`, {
      hint: "Remove it yourself, then run the command again",
    });
  }
  return { contents: contentsOf(destination, [RECEIPT]), owned: readReceipt(join(destination, RECEIPT)) };
}

function readReceipt(path: string): ListedFile[] | undefined {
  const text = readIfExists(path)?.toString();
  if (text === undefined) return undefined;
  try {
    const { receiptVersion, files } = asRecord(JSON.parse(text));
    if (receiptVersion === RECEIPT_VERSION && isFileList(files)) return files;
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
  }
  throw new AgentpackError("INSTALL_RECEIPT", `${path} is damaged, or from a newer version`, {
    hint: "Delete its folder yourself, then install the plugin again",
  });
}

function refuseOthersFiles(destination: string, contents: Contents, owned: ListedFile[], files: ListedFile[]): void {
  const ours = new Set(owned.map(({ path }) => path));
  // Without case, since the file system may ignore it.
  const wanted = files.map(({ path }) => `${path.toLowerCase()}/`);
  const obstacle = [...contents.keys()].find((path) => {
    const theirs = `${path.toLowerCase()}/`;
    return !ours.has(path) && wanted.some((file) => file.startsWith(theirs) || theirs.startsWith(file));
  });
  if (obstacle === undefined) return;
  throw new AgentpackError(
    "INSTALL_FOREIGN",
    `${join(destination, obstacle)} is in the way, and agentpack did not install it`,
    {
      hint: "Move it away, then run the command again",
    },
  );
}

/** Takes the folders that it leaves empty along, up to `dir` itself. */
function removeFile(dir: string, path: string): void {
  rmSync(join(dir, path));
  try {
    for (let folder = path; folder !== "."; ) {
      folder = posix.dirname(folder);
      rmdirSync(join(dir, folder));
    }
  } catch (error) {
    if (!hasCode(error, "ENOTEMPTY", "EEXIST", "EBUSY")) throw error;
  }
}
