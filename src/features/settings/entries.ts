// The extensions in a settings file, whether its keys hold them in a list or in a map.
import { isRecord } from "../../base/values.ts";
import type { Entry, OwnedKey, Ref, SettingsLocation, Values } from "../../model/agent/settings.ts";
import { valueAt } from "../../project/owned/values.ts";
import { unreadable } from "./documents.ts";

export function entriesOf(owned: OwnedKey, values: Values, site: SettingsLocation): Entry[] {
  const { key, identify } = owned;
  const held = valueAt(values, [key]);
  if (identify) return Array.isArray(held) ? held.map((value) => ({ key, value, ...identify(value, site) })) : [];
  return isRecord(held) ? Object.entries(held).map(([id, value]) => ({ key, id, label: id, value })) : [];
}

export function valueOfEntries({ identify }: OwnedKey, entries: Entry[]): unknown {
  return identify ? entries.map(({ value }) => value) : Object.fromEntries(entries.map(({ id, value }) => [id, value]));
}

export function hasShape({ identify }: OwnedKey, value: unknown): boolean {
  return identify ? Array.isArray(value) : isRecord(value);
}

export function findEntry<T extends Ref>(entries: T[], { key, id }: Ref): T | undefined {
  return entries.find((entry) => entry.key === key && entry.id === id);
}

export function checkEntries(owned: OwnedKey, template: Values, site: SettingsLocation, file: string): void {
  const refuse = (problem: string) => unreadable(`${file}: ${problem}`, "Correct the template");
  if (owned.key in template && !hasShape(owned, template[owned.key]))
    throw refuse(`\`${owned.key}\` is not ${owned.identify ? "a list" : "an object"}`);
  const entries = entriesOf(owned, template, site);
  for (const entry of entries) {
    const fault = owned.fault(entry, site) ?? (findEntry(entries, entry) === entry ? undefined : "is listed twice");
    if (fault) throw refuse(`${entry.label} in \`${owned.key}\` ${fault}`);
  }
}
