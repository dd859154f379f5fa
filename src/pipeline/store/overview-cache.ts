import { join } from "node:path";
import { hasCode } from "../../base/errors.ts";
import { asRecord } from "../../base/values.ts";
import { readVersioned, writeVersionedCompact } from "../../base/versioned-json.ts";
import type { Context } from "../../model/context.ts";
import type { SourceOverview } from "./overview.ts";

/** A commit never changes, so its overview is kept: adding a cached package again needs no network. */
export async function cachedOverview(
  { home }: Context,
  key: string,
  take: () => Promise<{ result: SourceOverview; isComplete: boolean }>,
): Promise<SourceOverview> {
  const path = join(home.cache, "surveys", `${key}.json`);
  const record = readVersioned(path);
  const { catalogs, isPackage, isComplete } = record ?? {};
  const cached = Array.isArray(catalogs) && {
    catalogs: catalogs.map(asRecord).map(({ file, text }) => ({ file: `${file}`, text: `${text}` })),
    isPackage: isPackage === true,
  };
  // One that came from an archive without the check, as in version 0.1, may lack the very files. It serves offline.
  if (cached && isComplete === true) return cached;
  try {
    const { result, isComplete } = await take();
    writeVersionedCompact(path, { ...result, isComplete });
    return result;
  } catch (error) {
    if (cached && hasCode(error, "NETWORK", "TIMEOUT")) return cached;
    throw error;
  }
}
