import { join } from "node:path";
import { asRecord } from "../../base/values.ts";
import { readVersioned, writeVersionedCompact } from "../../base/versioned-json.ts";
import type { Context } from "../../model/context.ts";
import type { SourceOverview } from "./overview.ts";

/** A commit never changes, so its overview is kept: adding a cached package again needs no network. */
export async function cachedOverview(
  { home }: Context,
  key: string,
  take: () => Promise<SourceOverview>,
): Promise<SourceOverview> {
  const path = join(home.cache, "surveys", `${key}.json`);
  const record = readVersioned(path);
  if (Array.isArray(record?.catalogs)) {
    const catalogs = record.catalogs.map(asRecord).map(({ file, text }) => ({ file: `${file}`, text: `${text}` }));
    return { catalogs, isPackage: record.isPackage === true };
  }
  const overview = await take();
  writeVersionedCompact(path, overview);
  return overview;
}
