import { closeSync, mkdirSync, openSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { ReadEntry } from "tar";
import { AgentpackError } from "../../base/errors.ts";
import { checkLimit, type Limits } from "../../model/limits.ts";
import { ESCAPES, type TreeEntry } from "./spec.ts";

const FILE_TYPES = ["File", "OldFile", "ContiguousFile"];

/** Unpacks one package into a tree as npm does: without its top folder, whatever that is called, and without links. */
export async function unpack(tarball: Buffer, entry: TreeEntry, dir: string, tree: TreeEntry[], limits: Limits) {
  const { Parser } = await import("tar");
  const label = `${entry.path} ${entry.version}`;
  const refuse = (problem: string) =>
    new AgentpackError("BAD_ARCHIVE", `the tarball of ${label} ${problem}`, {
      hint: "Use another version of the server or package that needs it",
    });
  // Where the lock has a package of its own, a bundled copy gives way.
  const nested = tree.map(({ path }) => `${path}/`).filter((path) => path.startsWith(`${entry.path}/node_modules/`));
  const folders = new Set<string>();
  let files = 0;
  let bytes = 0;

  function write(file: ReadEntry): void {
    if (ESCAPES.test(file.path) || (process.platform === "win32" && file.path.includes(":")))
      throw refuse(`has an entry that escapes it: \`${file.path}\``);
    const inner = file.path.split("/").slice(1).join("/");
    const path = `${entry.path}/${inner}`;
    if (!FILE_TYPES.includes(file.type) || !inner || nested.some((folder) => path.startsWith(folder))) return;
    bytes += file.size;
    checkLimit(limits, "packageFiles", ++files, label);
    checkLimit(limits, "packageBytes", bytes, label);
    const target = join(dir, path);
    if (!folders.has(dirname(target))) mkdirSync(dirname(target), { recursive: true });
    folders.add(dirname(target));
    const descriptor = openSync(target, "w", (file.mode ?? 0) & 0o111 ? 0o755 : 0o644);
    file.on("end", () => closeSync(descriptor));
    file.on("data", (chunk: Buffer) => writeFileSync(descriptor, chunk));
  }

  // The parser calls these from within `end`, so what they throw comes out of it.
  const parser = new Parser({ strict: true });
  parser.on("error", (error: Error) => {
    throw refuse(`is damaged: ${error.message}`);
  });
  parser.on("entry", (file: ReadEntry) => {
    write(file);
    file.resume();
  });
  parser.end(tarball);
}
