// Short names for packages that this user has added before. One file each, so commands at once lose none.

import { join } from "node:path";
import { sha256 } from "../../base/hash.ts";
import { asRecord, asString } from "../../base/values.ts";
import { readVersioned, writeVersionedCompact } from "../../base/versioned-json.ts";
import type { Context } from "../../model/context.ts";
import { remoteSourceFromJson } from "../../model/source.ts";
import { describeWanted, isSameSource, type WantedSource } from "./wanted-source.ts";

export function findAlias(context: Context, alias: string): WantedSource | undefined {
  const record = readVersioned(recordPath(context, alias));
  const source = remoteSourceFromJson(asRecord(record?.source));
  return source && { source, ref: asString(record?.ref), isLiteral: true, entry: asString(record?.entry) };
}

/** The first package to have a name keeps it, or any later one could take it over by naming itself so. */
export function rememberAlias(context: Context, alias: string, { source, ref, isLiteral, entry }: WantedSource): void {
  // A relative URL means something else in every project.
  if (source.type === "path" || (source.type === "git" && /^file:(?!\/)/i.test(source.url))) return;
  const known = findAlias(context, alias);
  if (known && !isSameSource(known.source, source, context.cwd)) {
    context.reporter.info(`\`${alias.toLowerCase()}\` still stands for ${describeWanted(known)}`);
    return;
  }
  // A catalog vouches for one commit. The user's own ref belongs to the project that it was typed in.
  const pinned = entry !== undefined && isLiteral ? ref : undefined;
  writeVersionedCompact(recordPath(context, alias), { alias: alias.toLowerCase(), source, ref: pinned, entry });
}

function recordPath({ home }: Context, alias: string): string {
  return join(home.cache, "aliases", `${sha256(alias.toLowerCase()).slice(0, 32)}.json`);
}
