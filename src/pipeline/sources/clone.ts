// A commit as Git has it: every file whatever its attributes, and the places of its submodules.
import { join } from "node:path";
import type { Context } from "../../model/context.ts";
import { checkLimit, type Limits, limitsFrom } from "../../model/limits.ts";
import { type Form, fetchObjects, type GitObjects } from "./git-objects.ts";
import { addEntry, emptyListing, isCovered, type Listing, nameOf } from "./listing.ts";
import type { Repository } from "./repository.ts";
import { damagedArchive, readTar, safeSegments, type Visitor } from "./tarball.ts";
import { discard, lastingWorkspace } from "./workspace.ts";

export interface Clone {
  label: string;
  /** The full id. */
  commit: string;
  repository: Repository;
  /** Its own, for whatever else is fetched for it. */
  dir: string;
  /** Without sizes. */
  listing: Listing;
  /** The commit of each, by its path. */
  submodules: Map<string, string>;
  attributes: Attributes;
  objects: GitObjects;
  /** The content of those of these files that have at most `maxBytes`. */
  readSmall(paths: string[], maxBytes: number): Promise<Map<string, Buffer>>;
  /** Gives the visitor the files at or below `paths`, as a checkout without personal settings would hold them. */
  stream(paths: string[], form: Form, visit: Visitor): Promise<void>;
}

/** The paths that have each attribute. */
export interface Attributes {
  exportIgnore: Set<string>;
  exportSubst: Set<string>;
  lfs: Set<string>;
}

/** The files and folders that will be read, so that one request fetches them. Some may be absent. */
export type Forecast = "everything" | ((has: (path: string) => boolean) => string[]);

interface TreeRow {
  mode: string;
  id: string;
  path: string;
}

const LINK = "120000";
const SUBMODULE = "160000";
/** Windows allows a command line 32,000 characters. */
const PATHSPEC_CHARACTERS = 16_000;

/** It lasts as long as the command. */
export async function openClone(
  context: Context,
  repository: Repository,
  commit: string,
  forecast: Forecast,
): Promise<Clone> {
  const dir = lastingWorkspace(context);
  try {
    const objects = await fetchObjects(context, repository, commit, { dir, whole: forecast === "everything" });
    return { repository, dir: join(dir, "more"), ...(await readCommit(context, objects, forecast)) };
  } catch (error) {
    discard(dir);
    throw error;
  }
}

async function readCommit(context: Context, objects: GitObjects, forecast: Forecast) {
  const limits = limitsFrom(context.env);
  const { label, commit } = objects;
  const rows = await listTree(objects, limits);
  const blobs = new Map(rows.filter(({ mode }) => mode !== SUBMODULE).map((row) => [row.path, row]));
  const idsAt = (paths: string[]) => {
    const wanted = new Set(paths);
    return [...blobs.values()].filter(({ path }) => isCovered(wanted, path)).map(({ id }) => id);
  };

  async function readSmall(paths: string[], maxBytes: number): Promise<Map<string, Buffer>> {
    const ids = paths.map((path) => blobs.get(path)?.id ?? "");
    await objects.fetchBlobs(ids.filter(Boolean));
    const contents = await objects.readBlobs(ids.filter(Boolean), maxBytes);
    return new Map(
      paths.flatMap((path, index) => {
        const content = contents.get(ids[index] ?? "");
        return content ? [[path, content] as const] : [];
      }),
    );
  }

  const links = rows.filter(({ mode }) => mode === LINK).map(({ path }) => path);
  const attributeFiles = [...blobs.keys()].filter((path) => nameOf(path) === ".gitattributes");
  const expected = forecast === "everything" ? [] : forecast((path) => blobs.has(path));
  await objects.fetchBlobs(idsAt([...links, ...attributeFiles, ".gitmodules", ...expected]));
  const [targets, rules] = await Promise.all([
    readSmall(links, limits.pathLength * 4),
    readSmall(attributeFiles, limits.configBytes),
  ]);

  const listing = emptyListing();
  for (const { mode, path } of blobs.values()) {
    const obstacle = addEntry(
      listing,
      mode === LINK
        ? { type: "link", path, target: targets.get(path)?.toString() ?? "" }
        : { type: "file", path, size: 0, executable: mode === "100755" },
    );
    if (obstacle !== undefined) throw damagedArchive(label, `it holds \`${obstacle}\` twice`);
  }
  const mayMatter = attributeFiles.some((path) => /export-|filter=lfs/.test(rules.get(path)?.toString() ?? "export-"));

  return {
    label,
    commit,
    objects,
    listing,
    submodules: new Map(rows.filter(({ mode }) => mode === SUBMODULE).map(({ path, id }) => [path, id])),
    attributes: await readAttributes(objects, mayMatter ? listing : emptyListing()),
    readSmall,
    async stream(paths: string[], form: Form, visit: Visitor): Promise<void> {
      const wanted = new Set(paths.filter((path) => listing.entries.has(path) || listing.folders.get(path)?.length));
      await objects.fetchBlobs(idsAt([...wanted]));
      const seen = new Set<string>();
      // A folder and a file in it may fall into two batches.
      const visitOnce: Visitor = (entry) => {
        if (seen.has(entry.path)) return [];
        seen.add(entry.path);
        return visit(entry);
      };
      for (const batch of wanted.has("") ? [[]] : inBatches([...wanted])) {
        const tar = objects.stream(form, ["archive", "--prefix=top/", commit, "--", ...batch]);
        await readTar(tar, { label, limits }, visitOnce);
      }
    },
  };
}

/** Counts as it reads: a few trees that name one another can list billions of files. */
async function listTree({ stream, commit, label }: GitObjects, limits: Limits): Promise<TreeRow[]> {
  const chunks: Buffer[] = [];
  let files = 0;
  for await (const chunk of stream("exported", ["ls-tree", "-r", "-z", "--full-tree", commit])) {
    chunks.push(chunk);
    files += chunk.filter((byte) => byte === 0).length;
    checkLimit(limits, "repositoryFiles", files, label);
  }
  const lines = Buffer.concat(chunks).toString().split("\0").slice(0, -1);
  return lines.map((line) => {
    const [, mode = "", id = "", path = ""] = /^(\d+) \w+ (\w+)\t(.*)$/s.exec(line) ?? [];
    return { mode, id, path: safeSegments(path, label).join("/") };
  });
}

async function readAttributes({ git, commit }: GitObjects, { entries, folders }: Listing): Promise<Attributes> {
  const attributes: Attributes = { exportIgnore: new Set(), exportSubst: new Set(), lfs: new Set() };
  if (entries.size === 0) return attributes;
  const paths = [...entries.keys(), ...[...folders.keys()].filter(Boolean).map((folder) => `${folder}/`)];
  await git(["read-tree", commit]);
  const args = ["check-attr", "--cached", "--stdin", "-z", "export-ignore", "export-subst", "filter"];
  const answers = (await git(args, `${paths.join("\0")}\0`)).toString();
  for (const [, path = "", name, value] of answers.matchAll(/([^\0]*)\0([^\0]*)\0([^\0]*)\0/g)) {
    if (name === "export-ignore" && value === "set") attributes.exportIgnore.add(path.replace(/\/$/, ""));
    if (entries.get(path)?.type !== "file") continue;
    if (name === "export-subst" && value === "set") attributes.exportSubst.add(path);
    if (name === "filter" && value === "lfs") attributes.lfs.add(path);
  }
  return attributes;
}

function inBatches(paths: string[]): string[][] {
  const batches: string[][] = [];
  let room = 0;
  for (const path of paths) {
    if (path.length >= room) {
      batches.push([]);
      room = PATHSPEC_CHARACTERS;
    }
    batches.at(-1)?.push(path);
    room -= path.length + 3;
  }
  return batches;
}
