// What only a plugin of Claude Code's own can hold.
import { join, posix } from "node:path";
import { asRecord, asString, mapValues } from "../../base/values.ts";
import type { Placed, PlacedPart, Reported } from "../../model/agent/placed.ts";
import type { PlanBuilder } from "../../model/agent/plan.ts";
import type { Hook } from "../../model/package/items.ts";
import type { PartKind } from "../../model/package/parts.ts";
import { standaloneCommand } from "../../pipeline/plan/hook-command.ts";
import { hasAuthorsNames } from "../../pipeline/plan/names.ts";
import { partsOf } from "../../pipeline/plan/parts.ts";
import type { PluginBuilder } from "../../pipeline/plan/plugins.ts";
import { followNames } from "../../pipeline/plan/references.ts";

const FOLDERS: [PartKind, string][] = [
  ["output-style", "output-styles"],
  ["workflow", "workflows"],
  ["theme", "themes"],
];

/** Gives the keys for the plugin's manifest. */
export function placeParts(builder: PluginBuilder, dir: string): Record<string, unknown> {
  for (const [kind, folder] of FOLDERS)
    for (const part of partsOf(builder, kind)) placeFile(builder, part, `${dir}/${folder}`);
  placeSettings(builder, dir);
  const monitors = partsOf(builder, "monitor").map((part) => {
    builder.deliver(part, "native", part.name);
    return withOwnRoot(builder, part);
  });
  if (monitors.length > 0) builder.writeJson(`${dir}/monitors/monitors.json`, monitors);

  const channels = partsOf(builder, "channel").flatMap((part) => {
    const server = builder.items.mcp.find(({ from, name }) => from === part.from && name === part.name);
    if (server) builder.deliver(part, "native", part.name);
    else builder.skip(part, "its server does not arrive");
    return server ? { ...asRecord(part.value), server: builder.names.of(server).inner } : [];
  });
  // One field that is missing would unload the plugin.
  const options = partsOf(builder, "option")
    .filter(hasAuthorsNames)
    .map(({ name, value }) => [name, { type: "string", title: name, description: name, ...asRecord(value) }]);
  return {
    ...(channels.length > 0 && { channels }),
    ...(options.length > 0 && { userConfig: Object.fromEntries(options) }),
  };
}

function placeFile(builder: PluginBuilder, part: PlacedPart, folder: string): void {
  const file = `${folder}/${posix.basename(part.path)}`;
  if (builder.has(file)) {
    builder.skip(part, "another package in the same plugin has one of this name");
    return;
  }
  const text = part.kind === "theme" ? undefined : part.from.textOf?.(part.path);
  const renamed = text && followNames(text, asHook(part), builder);
  if (renamed && renamed !== text) builder.write(file, renamed);
  else builder.copy(file, join(part.from.tree.dir, part.path));
  builder.deliver(part, "native", `${builder.plugin}:${part.name}`);
}

function placeSettings(builder: PluginBuilder, dir: string): void {
  const settings: Record<string, unknown> = {};
  for (const part of partsOf(builder, "setting")) {
    const value = part.name === "agent" ? mainAgent(builder, part) : withOwnRoot(builder, part);
    if (part.name in settings) builder.skip(part, "another package in the same plugin sets it too");
    else if (value === undefined) builder.skip(part, "the subagent that it names does not arrive");
    else {
      settings[part.name] = value;
      builder.deliver(part, "native", part.name);
    }
  }
  if (Object.keys(settings).length > 0) builder.writeJson(`${dir}/settings.json`, settings);
}

function mainAgent({ items, names }: PlanBuilder, { from, value }: PlacedPart): string | undefined {
  const subagent = items.subagent.find(
    (one) => one.from === from && [one.ownName, `${from.name}:${one.ownName}`].includes(String(value)),
  );
  return subagent && names.of(subagent).full;
}

/** To Claude Code, the plugin's root is the folder that we made, which holds none of the package's scripts. */
function withOwnRoot(builder: PlanBuilder, part: PlacedPart): Record<string, unknown> {
  return mapValues(asRecord(part.value), (value, key) =>
    key === "command" ? standaloneCommand(builder, asHook(part, asString(value))) : value,
  );
}

/** Claude Code runs a plugin's other shell lines as it does a hook's. */
export function asHook({ name, path, format, from }: Reported, command?: string): Placed<Hook> {
  return {
    kind: "hook",
    dialect: "claude",
    handler: {},
    command,
    name,
    alias: name,
    scope: from.scope,
    package: from.module,
    path,
    format,
    from,
  };
}
