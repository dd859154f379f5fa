// Where the files that we hold really are.
import { AgentpackError } from "../../base/errors.ts";
import { guardWrite, namedLike } from "../../base/write-guard.ts";

/** A whole file or a folder of ours. A link in its place is not followed. */
export function placeOfOwn(root: string, path: string): string {
  return guardWrite(root, plain(path));
}

/** A file of the user's that holds parts of ours. They may keep it elsewhere in the project, behind a link. */
export function placeOfShared(root: string, file: string): string {
  // Projects keep their instructions under any name, such as CONTRIBUTING.md.
  const follows = (name: string) => namedLike(file)(name) || (file.endsWith(".md") && /\.md$/i.test(name));
  return guardWrite(root, plain(file), { follows });
}

/** The record is committed, so its paths are untrusted, and must mean the same on every system. */
function plain(path: string): string {
  if (path.split("/").every((segment) => !/^\.{0,2}$|[\\:]/.test(segment))) return path;
  throw new AgentpackError("PATH_ESCAPES", `${path} leads out of the project, or is not a plain relative path`, {
    hint: "Rename the file, or restore the record that names it from version control",
  });
}
