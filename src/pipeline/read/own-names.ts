// The name that an item has where it is installed natively. Agents differ in whether a file's name or its `name` counts.
import { posix } from "node:path";
import { asString, groupBy } from "../../base/values.ts";
import type { Found } from "./discover.ts";
import type { DocumentItem } from "./layouts.ts";
import { slugOf } from "./slugs.ts";

const USABLE = /^(?=.*[A-Za-z])[\w][\w .:@+-]{0,63}$/;

export function ownNameOf({ kind, format, groups, isListed, listedAs, flavor }: Found, item: DocumentItem): string {
  const text = asString(item.fields.name)?.trim();
  const stated = text && USABLE.test(text) ? text : undefined;
  const stem = format === "claude" ? posix.basename(item.path).replace(/\.md$/, "") : item.name;
  switch (kind) {
    case "skill":
      return format === "claude" && !isListed ? item.name : (stated ?? item.name);
    case "command":
      if (listedAs && USABLE.test(listedAs)) return listedAs;
      return format === "pi" ? stem : [...groups, stem].join(":");
    case "subagent":
      if (format === "claude") return [...groups, stated ?? stem].join(":");
      return format === "copilot" || flavor === "copilot" ? stem : (stated ?? stem);
    case "rule":
      return item.name;
  }
}

/** A name that several items of one kind claim tells none apart, so each keeps the name made from its place. */
export function withDistinctOwnNames(items: DocumentItem[]): DocumentItem[] {
  const byName = groupBy(items, ({ ownName }) => slugOf(ownName));
  const slugs = new Set(items.map(({ slug }) => slug));
  return items.map((item) => {
    const wanted = slugOf(item.ownName);
    const isFree = byName.get(wanted)?.length === 1;
    if (item.kind !== "skill") return isFree ? item : { ...item, ownName: item.slug };
    // Another skill may fall back on the name of its folder.
    const isOwn = isFree && (wanted === item.slug || !slugs.has(wanted));
    return isOwn ? { ...item, ownSlug: wanted } : { ...item, ownName: item.slug, ownSlug: item.slug };
  });
}
