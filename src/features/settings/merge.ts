// Works out what a settings file becomes under a template, and how the two differ. It writes nothing.

import { isSameValue } from "../../base/edit/same-value.ts";
import { isRecord } from "../../base/values.ts";
import type { AgentSettings, Entry, OwnedKey, Ref, SettingsLocation, Values } from "../../model/agent/settings.ts";
import { valueAt } from "../../project/owned/values.ts";
import { entriesOf, findEntry, hasShape, valueOfEntries } from "./entries.ts";

export interface MergeRules {
  settings: AgentSettings;
  site: SettingsLocation;
  /** With its paths rewritten for the site. */
  template: Values;
  /** The plugins that `install --from` put there. */
  built: Ref[];
  keepExtra: boolean;
}

export interface Merge {
  values: Values;
  differences: Difference[];
}

export interface Difference {
  /** `kept` is a live entry that a rule protects. */
  state: "missing" | "changed" | "extra" | "personal" | "kept";
  path: [string, ...string[]];
  /** The template's entry, else the live one. Absent for a default, and for an owned key as a whole. */
  entry?: Entry;
  /** What a missing default would be set to. */
  value?: unknown;
  /** The live value of an owned key is no list of entries, and is lost. */
  discards?: boolean;
}

export function mergeSettings(rules: MergeRules, live: Values): Merge {
  const { settings, template } = rules;
  const owned = settings.ownedKeys.filter(({ key }) => key in template);
  const defaults = Object.entries(template).filter(([name]) => !owned.some(({ key }) => key === name));
  const differences: Difference[] = [];
  const values = withDefaults(live, Object.fromEntries(defaults), differences);
  const spared = sparedEntries(rules, live);
  for (const key of owned) values[key.key] = mergeOwned(rules, key, live, spared, differences);
  return { values, differences };
}

function withDefaults(live: Values, defaults: Values, differences: Difference[], above?: Difference["path"]): Values {
  const merged = Object.entries(defaults).map(([key, value]) => {
    const path: Difference["path"] = above ? [...above, key] : [key];
    const own = valueAt(live, [key]);
    if (isRecord(own) && isRecord(value)) return [key, withDefaults(own, value, differences, path)];
    if (own === undefined) differences.push({ state: "missing", path, value });
    else if (!isSameValue(own, value)) differences.push({ state: "personal", path });
    return [key, own === undefined ? value : own];
  });
  return { ...live, ...Object.fromEntries(merged) };
}

function mergeOwned(rules: MergeRules, owned: OwnedKey, live: Values, spared: Ref[], all: Difference[]): unknown {
  const { site, template, keepExtra } = rules;
  const path: Difference["path"] = [owned.key];
  const wanted = entriesOf(owned, template, site);
  const present = entriesOf(owned, live, site);
  const differences: Difference[] = [];
  for (const entry of wanted) {
    const own = findEntry(present, entry);
    if (!own || !isSameValue(own.value, entry.value))
      differences.push({ state: own ? "changed" : "missing", path, entry });
  }
  const staying: Entry[] = [];
  for (const entry of present.filter((entry) => !findEntry(wanted, entry))) {
    const state = owned.isIgnored?.(entry) ? undefined : findEntry(spared, entry) ? "kept" : "extra";
    if (state) differences.push({ state, path, entry });
    if (state !== "extra" || keepExtra) staying.push(entry);
  }

  const before = valueAt(live, path);
  const after = valueOfEntries(owned, [...wanted, ...staying]);
  const discards = before !== undefined && before !== null && !hasShape(owned, before);
  const isExplained = differences.some(({ entry }) => entry && !staying.includes(entry));
  // No entry accounts for another order, a duplicate, or a key that is to be empty.
  if (discards || (!isExplained && !isSameValue(before, after)))
    differences.push({ state: before === undefined ? "missing" : "changed", path, discards });
  all.push(...differences);
  return after;
}

/** Built plugins, and all that a plugin which stays requires, each with its marketplace. */
function sparedEntries({ settings, site, template, built }: MergeRules, live: Values): Ref[] {
  const { ownedKeys, plugins } = settings;
  if (!plugins?.enablesRequired) return [];
  const present = ownedKeys.flatMap((owned) => entriesOf(owned, live, site));
  const listed = ownedKeys.flatMap((owned) => entriesOf(owned, owned.key in template ? template : live, site));
  const spared = new Set(present.filter((entry) => findEntry(built, entry)));
  // A set's loop also visits what is added on the way.
  const staying = new Set([...listed, ...[...spared].filter((entry) => !findEntry(listed, entry))]);
  for (const plugin of staying) {
    for (const required of plugins.requiredBy(plugin, site, listed)) {
      const entry = findEntry(listed, required) ?? findEntry(present, required);
      if (!entry) continue;
      spared.add(entry);
      staying.add(entry);
    }
  }
  return [...spared].flatMap((plugin) => [plugin, plugins.marketplaceOf(plugin)]);
}
