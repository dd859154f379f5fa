// A first look at a folder, before any tree is built: is it a package, or a marketplace to choose from?
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { ifExists } from "../../base/files.ts";
import { decodeText } from "../../base/text.ts";
import { checkLimit, type Limits } from "../../model/limits.ts";
import type { CatalogFile } from "./catalog.ts";
import { type CommitReader, readCatalogs } from "./commit.ts";
import { ALL_CATALOGS, PACKAGE_MARKERS } from "./markers.ts";
import { holdsAny } from "./normalise.ts";

export interface SourceOverview {
  /** In search order. `file` starts at the folder in question. */
  catalogs: CatalogFile[];
  /** Whether it has a marker other than a catalog. */
  isPackage: boolean;
}

export async function overviewOfCommit(reader: CommitReader, folder: string): Promise<SourceOverview> {
  const listing = await reader.files.list();
  return {
    catalogs: await readCatalogs(reader, listing, folder, ALL_CATALOGS),
    isPackage: holdsAny(listing, PACKAGE_MARKERS, folder),
  };
}

export function overviewOfFolder(dir: string, limits: Limits): SourceOverview {
  const statsOf = (file: string) => ifExists(() => statSync(join(dir, file)));
  const catalogs = ALL_CATALOGS.flatMap((file) => {
    const stats = statsOf(file);
    if (!stats?.isFile()) return [];
    checkLimit(limits, "catalogBytes", stats.size, join(dir, file));
    return { file, text: decodeText(readFileSync(join(dir, file))) };
  });
  return { catalogs, isPackage: PACKAGE_MARKERS.some((file) => statsOf(file)?.isFile()) };
}
