import { cpSync, statSync, symlinkSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { ifExists } from "./files.ts";

/** Windows lets anyone make a junction to a folder, but no link to a file. `finalPath` is where the link will be. */
export function createLink(path: string, target: string, finalPath = path): void {
  const source = resolve(dirname(path), target);
  if (process.platform !== "win32") symlinkSync(target, path);
  else if (ifExists(() => statSync(source).isFile())) cpSync(source, path, { dereference: true });
  else symlinkSync(resolve(dirname(finalPath), target), path, "junction");
}
