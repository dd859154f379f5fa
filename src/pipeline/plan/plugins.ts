// For agents that load several plugins: each package is one, under its author's name.
import { unique } from "../../base/values.ts";
import { BUNDLE, pluginDir } from "../../model/agent/agent.ts";
import type { Placed } from "../../model/agent/placed.ts";
import type { PlanBuilder } from "../../model/agent/plan.ts";
import { byKind } from "./builder.ts";

/** The builder with only the items and parts of one plugin. */
export interface PluginBuilder extends PlanBuilder {
  readonly plugin: string;
}

export function pluginsOf(builder: PlanBuilder): PluginBuilder[] {
  const items: Placed[] = Object.values(builder.items).flat();
  const all = [...items, ...builder.parts];
  return unique(all.map(({ from }) => from.plugin)).map((plugin) => ({
    ...builder,
    plugin,
    items: byKind(items.filter(({ from }) => from.plugin === plugin)),
    parts: builder.parts.filter(({ from }) => from.plugin === plugin),
  }));
}

/** The plugins that have a file in the builder by now, with the bundle last. */
export function filledPlugins(builder: PlanBuilder, dirOf: (plugin: string) => string = pluginDir): string[] {
  const named = pluginsOf(builder).flatMap(({ plugin }) => (plugin === BUNDLE ? [] : plugin));
  return [...named, BUNDLE].filter((plugin) => builder.has(dirOf(plugin)));
}
