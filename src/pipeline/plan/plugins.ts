// For agents that load several plugins: each package is one, under its author's name.
import { unique } from "../../base/values.ts";
import { BUNDLE, pluginDir } from "../../model/agent/agent.ts";
import type { Placed } from "../../model/agent/placed.ts";
import type { Draft } from "../../model/agent/plan.ts";
import { byKind } from "./draft.ts";

/** The draft with only the items and parts of one plugin. */
export interface PluginDraft extends Draft {
  readonly plugin: string;
}

export function pluginsOf(draft: Draft): PluginDraft[] {
  const items: Placed[] = Object.values(draft.items).flat();
  const all = [...items, ...draft.parts];
  return unique(all.map(({ from }) => from.plugin)).map((plugin) => ({
    ...draft,
    plugin,
    items: byKind(items.filter(({ from }) => from.plugin === plugin)),
    parts: draft.parts.filter(({ from }) => from.plugin === plugin),
  }));
}

/** The plugins that have a file in the draft by now, with the bundle last. */
export function filledPlugins(draft: Draft, dirOf: (plugin: string) => string = pluginDir): string[] {
  const named = pluginsOf(draft).flatMap(({ plugin }) => (plugin === BUNDLE ? [] : plugin));
  return [...named, BUNDLE].filter((plugin) => draft.has(dirOf(plugin)));
}
