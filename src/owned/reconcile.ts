// Works out, without writing, how a folder gets from what we hold there to what we want to hold.
import { lstatSync, readFileSync, realpathSync } from "node:fs";
import { join, posix, sep } from "node:path";
import { AgentpackError } from "../base/errors.ts";
import { ifExists } from "../base/files.ts";
import { sha256 } from "../base/hash.ts";
import { compareUtf8 } from "../base/text.ts";
import { groupBy, unique } from "../base/values.ts";
import { blockFormat } from "./blocks.ts";
import { type Claim, describePart, type FileClaim, type HeldPart, type Holdings, type PartClaim } from "./claims.ts";
import { type Format, withInsertion } from "./format.ts";
import { jsonFormat } from "./json.ts";
import { tomlFormat } from "./toml.ts";
import { isSameValue } from "./values.ts";

export interface Reconciliation {
  root: string;
  /** Only what differs from the disk. No `bytes` means that the file goes. */
  writes: { file: string; bytes?: Uint8Array; executable?: boolean }[];
  /** Why the writes must not be made, unless the user insists. */
  conflicts: Conflict[];
  holdings: Holdings;
  /** Folders of ours to remove if they end up empty. */
  vacated: string[];
}

export interface Conflict {
  file: string;
  what: string;
  /** Something of the user's is in that place, or ours was changed by hand. */
  cause: "taken" | "edited";
}

/** Throws if a shared file does not parse, or a path leaves `root`. */
export function reconcile(root: string, held: Holdings, claims: Claim[]): Reconciliation {
  const result: Reconciliation = {
    root,
    writes: [],
    conflicts: [],
    holdings: { files: [], parts: [], created: [] },
    vacated: [],
  };
  const heldPaths = [...held.files.map(({ path }) => path), ...held.parts.map(({ file }) => file), ...held.created];
  refuseEscapes(root, [...heldPaths, ...claims.map(({ file }) => file)]);

  reconcileFiles(
    result,
    held,
    claims.filter((claim) => "bytes" in claim),
  );
  const parts = groupBy(
    claims.filter((claim): claim is PartClaim => !("bytes" in claim)),
    ({ file }) => file,
  );
  for (const file of unique([...held.parts.map((part) => part.file), ...parts.keys()]))
    reconcileParts(result, held, file, parts.get(file) ?? []);

  const folders = unique(claims.flatMap(({ file }) => ancestorsOf(file)));
  const ours = folders.filter(
    (folder) => held.created.includes(folder) || !ifExists(() => lstatSync(join(root, folder))),
  );
  result.holdings.created = [...result.holdings.created, ...ours].sort(compareUtf8);
  result.vacated = held.created.filter((path) => !result.holdings.created.includes(path));
  return result;
}

/** Git may turn line ends on checkout, which is no edit. */
export function digestOf(bytes: Uint8Array): string {
  const buffer = Buffer.from(bytes);
  return sha256(
    buffer.includes(0) ? buffer : Buffer.from(buffer.toString("latin1").replaceAll("\r\n", "\n"), "latin1"),
  );
}

/** From the digests of what is there, of what we last wrote, and of what we would write now. */
export function isUnedited(actual: string, recorded: string | undefined, wanted: string | undefined): boolean {
  return actual === recorded || actual === wanted;
}

function reconcileFiles(
  { root, writes, conflicts, holdings }: Reconciliation,
  held: Holdings,
  claims: FileClaim[],
): void {
  const recorded = new Map(held.files.map(({ path, sha256 }) => [path, sha256]));
  const wanted = new Map(claims.map((claim) => [claim.file, claim]));
  for (const file of unique([...recorded.keys(), ...wanted.keys()]).sort(compareUtf8)) {
    const claim = wanted.get(file);
    const stats = ifExists(() => lstatSync(join(root, file)));
    const actual = stats && (stats.isFile() ? digestOf(readFileSync(join(root, file))) : "no file");
    const digest = claim && digestOf(claim.bytes);
    if (digest) holdings.files.push({ path: file, sha256: digest });

    const isOurs = recorded.has(file);
    if (actual && !(isOurs && isUnedited(actual, recorded.get(file), digest))) {
      conflicts.push({ file, what: file, cause: isOurs ? "edited" : "taken" });
    }
    const lacksItsMode = process.platform !== "win32" && claim?.executable && stats && !(stats.mode & 0o100);
    if (actual !== digest || lacksItsMode) writes.push({ file, bytes: claim?.bytes, executable: claim?.executable });
  }
}

function reconcileParts(
  { root, writes, conflicts, holdings }: Reconciliation,
  held: Holdings,
  file: string,
  claims: PartClaim[],
): void {
  const format = formatOf(file);
  const original = ifExists(() => readFileSync(join(root, file), "utf8"));
  const mark = original?.startsWith("\ufeff") ? "\ufeff" : "";
  const start = original?.trim() ? original.slice(mark.length) : format.blank;
  format.parse(start, file);

  const before = held.parts.filter((part) => part.file === file);
  const isCreated = held.created.includes(file) || original === undefined;
  if (isCreated && claims.length > 0) holdings.created.push(file);
  // The user may have moved or reformatted our parts. While they say the same, they stay as they are.
  const withoutText = before.map(({ inserted, ...part }) => part);
  if (isSameValue(withoutText, claims) && before.every((part) => format.find(start, part) === "ours")) {
    holdings.parts.push(...before);
    return;
  }

  let text = start;
  for (const part of before.toReversed()) {
    const found = format.find(text, part);
    if (found === "other") conflicts.push({ file, what: describePart(part), cause: "edited" });
    if (found !== "absent") text = withoutPart(format, text, part);
  }
  for (const part of claims) {
    const found = format.find(text, part);
    // The user has the very same. It stays theirs, and is not removed with ours.
    if (found === "ours") continue;
    const insertion = found === "absent" ? format.insert(text, part) : undefined;
    if (!insertion && "yields" in part && part.yields) continue;
    if (!insertion) conflicts.push({ file, what: describePart(part), cause: "taken" });
    else {
      text = withInsertion(text, insertion);
      holdings.parts.push({ ...JSON.parse(JSON.stringify(part)), inserted: insertion.text });
    }
  }

  const isBlank = text.trim() === format.blank.trim();
  if (isBlank && isCreated) original !== undefined && writes.push({ file });
  else if (text !== start) writes.push({ file, bytes: Buffer.from(mark + text) });
}

function withoutPart(format: Format, text: string, part: HeldPart): string {
  for (let at = text.lastIndexOf(part.inserted); at >= 0; at = at > 0 ? text.lastIndexOf(part.inserted, at - 1) : -1) {
    const rest = text.slice(0, at) + text.slice(at + part.inserted.length);
    try {
      if (format.find(text, part) === "ours" && format.find(rest, part) === "absent") return rest;
    } catch (error) {
      // The same text, in a place where it is not ours.
      if (!(error instanceof AgentpackError)) throw error;
    }
  }
  return format.remove(text, part);
}

function formatOf(file: string): Format {
  return file.endsWith(".toml") ? tomlFormat : file.endsWith(".md") ? blockFormat : jsonFormat;
}

/** The record is committed, and so are links: a stranger's checkout must not steer a write or a removal elsewhere. */
function refuseEscapes(root: string, paths: string[]): void {
  const inside = join(realpathSync.native(root), sep);
  for (const path of unique(paths.flatMap((path) => [path, ...ancestorsOf(path)]))) {
    const isPlain = path.split("/").every((segment) => !/^(\.{0,2}|\.git)$|[\\:]/i.test(segment));
    const real = isPlain ? ifExists(() => realpathSync.native(join(root, path))) : undefined;
    if (isPlain && (real === undefined || join(real, sep).startsWith(inside))) continue;
    throw new AgentpackError("PATH_ESCAPES", `${path} leads out of the project`, {
      hint: "Replace the link with a real folder or file",
    });
  }
}

function ancestorsOf(file: string): string[] {
  const parent = posix.dirname(file);
  return parent === "." || parent === file ? [] : [...ancestorsOf(parent), parent];
}
