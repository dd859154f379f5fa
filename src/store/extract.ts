// Step 1 of building a tree: a package's files and links, out of its commit.
import { posix } from "node:path";
import { AgentpackError } from "../base/errors.ts";
import { groupBy } from "../base/values.ts";
import type { Reporter } from "../model/context.ts";
import { checkLimit } from "../model/limits.ts";
import type { FileEntry, LinkEntry } from "../model/tree.ts";
import { childOf, followLinks, type Listing, parentOf, pathWithin, realPath } from "../sources/listing.ts";
import { type CommitReader, listCommit, revisit, rootCatalogEntries } from "./commit.ts";
import { staysInside } from "./content-hash.ts";
import { createDraft, type Draft, keepLink, openFile, writeFile } from "./draft.ts";
import { ROOT_MARKERS } from "./markers.ts";
import { holdsAny, normalise } from "./normalise.ts";

export interface Order {
  module: string;
  /** The package's folder in the repository. */
  path: string;
  /** Whether a link to elsewhere in the commit becomes its target's content. */
  resolveLinks: boolean;
}

interface Job<T extends Order = Order> {
  order: T;
  draft: Draft;
}

/** A file from elsewhere in the commit that a link brings into a draft. */
interface Copy {
  draft: Draft;
  path: string;
  source: FileEntry;
}

const LINKS_SHOWN = 10;

/** Builds every ordered package in one pass over the archive. Only outside links and catalogs cost another. */
export async function buildPackages<T extends Order>(
  reader: CommitReader,
  orders: T[],
  workspace: string,
): Promise<Job<T>[]> {
  const { archive, limits, reporter } = reader;
  let jobs: Job<T>[] = [];
  const listing = await listCommit(archive, () => {
    jobs = orders.map((order) => ({ order, draft: createDraft({ module: order.module, limits, workspace }) }));
    const byFolder = groupBy(jobs, (job) => job.order.path);
    return (entry) =>
      entry.type === "link"
        ? []
        : holdersOf(entry.path, byFolder).map(({ draft, path }) => openFile(draft, { ...entry, path }));
  });

  const links = [...listing.entries.values()].filter((entry) => entry.type === "link");
  const copies = jobs.flatMap((job) => {
    if (!listing.folders.get(job.order.path)?.length) throw notFound(job.order, listing, archive.label);
    return placeLinks(job, links, listing, reporter);
  });
  const sinksFor = (group: Copy[]) => (file: FileEntry) =>
    group.map(({ draft, path }) => openFile(draft, { ...file, path }));
  const bySource = groupBy(copies, (copy) => copy.source.path);
  await revisit(archive, new Map([...bySource].map(([path, group]) => [path, sinksFor(group)])));

  const isUnmarked = (draft: Draft) => !holdsAny(draft.listing, ROOT_MARKERS);
  const catalog = jobs.some((job) => isUnmarked(job.draft)) ? await rootCatalogEntries(reader, listing) : [];
  return jobs.map(({ order, draft }) => {
    const definition = isUnmarked(draft) ? catalog.find((entry) => entry.folder === order.path) : undefined;
    return { order, draft: normalise(draft, definition) };
  });
}

export function warnOfDroppedLinks(reporter: Reporter, module: string, paths: string[]): void {
  if (paths.length === 0) return;
  const more = paths.length > LINKS_SHOWN ? ` and ${paths.length - LINKS_SHOWN} more` : "";
  reporter.warn(
    `\`${module}\` has links that cannot be followed safely: ${paths.slice(0, LINKS_SHOWN).join(", ")}${more}`,
  );
}

/** Packages can nest, so one file may belong to several. */
function holdersOf(file: string, byFolder: Map<string, Job[]>): { draft: Draft; path: string }[] {
  const holders = [];
  for (let folder = file; folder !== ""; ) {
    folder = parentOf(folder);
    for (const { draft } of byFolder.get(folder) ?? []) holders.push({ draft, path: pathWithin(folder, file) ?? file });
  }
  return holders;
}

function placeLinks({ order, draft }: Job, links: LinkEntry[], listing: Listing, reporter: Reporter): Copy[] {
  const copies: Copy[] = [];
  const dropped: string[] = [];
  for (const link of links) {
    const path = pathWithin(order.path, link.path);
    if (path === undefined) continue;
    if (staysInside({ ...link, path })) {
      keepLink(draft, { ...link, path });
      continue;
    }
    const leaves = /^\.\.(\/|$)/.test(posix.join(parentOf(path), link.target));
    const placements =
      order.resolveLinks && leaves ? followLinks(listing, link.path, path) : [{ path, source: undefined }];
    for (const { path, source } of placements) {
      if (source) copies.push({ draft, path, source });
      else dropped.push(path);
      checkLimit(draft.limits, "packageFiles", copies.length + dropped.length, order.module);
    }
  }
  // A link's mode has every bit set, and its empty file keeps that.
  for (const path of dropped) writeFile(draft, path, "", true);
  warnOfDroppedLinks(reporter, order.module, dropped);
  draft.resolvedLinks = copies.length > 0;
  return copies;
}

function notFound({ path }: Order, listing: Listing, label: string): AgentpackError {
  const where = path === "" ? "" : ` in \`${path}\``;
  return new AgentpackError("PACKAGE_NOT_FOUND", `${label} has no files${where}`, { hint: whereElse(path, listing) });
}

function whereElse(path: string, listing: Listing): string {
  const real = realPath(listing, path);
  if (real !== undefined && listing.entries.has(real)) return "That is a file. Add the package's folder instead";
  if (real !== undefined && real !== path) return `That is a link. Add the folder it leads to, \`${real}\``;
  const name = `/${posix.basename(path).toLowerCase()}`;
  const alike = [...listing.folders.keys()].find((folder) => childOf(".", folder).toLowerCase().endsWith(name));
  return alike ? `Did you mean \`${alike}\`?` : "Check the path, and the branch or tag";
}
