// What only a plugin of Claude Code's own can hold.
import { join, posix } from "node:path";
import { asRecord, asString, mapValues } from "../../base/values.ts";
import type { Placed, PlacedPart, Reported } from "../../model/agent/placed.ts";
import type { Draft } from "../../model/agent/plan.ts";
import type { Hook } from "../../model/package/items.ts";
import type { PartKind } from "../../model/package/parts.ts";
import { standaloneCommand } from "../../pipeline/plan/hook-command.ts";
import { hasAuthorsNames } from "../../pipeline/plan/names.ts";
import { partsOf } from "../../pipeline/plan/parts.ts";
import type { PluginDraft } from "../../pipeline/plan/plugins.ts";
import { followNames } from "../../pipeline/plan/references.ts";

const FOLDERS: [PartKind, string][] = [
  ["output-style", "output-styles"],
  ["workflow", "workflows"],
  ["theme", "themes"],
];

/** Gives the keys for the plugin's manifest. */
export function placeParts(draft: PluginDraft, dir: string): Record<string, unknown> {
  for (const [kind, folder] of FOLDERS)
    for (const part of partsOf(draft, kind)) placeFile(draft, part, `${dir}/${folder}`);
  placeSettings(draft, dir);
  const monitors = partsOf(draft, "monitor").map((part) => {
    draft.deliver(part, "native", part.name);
    return withOwnRoot(draft, part);
  });
  if (monitors.length > 0) draft.writeJson(`${dir}/monitors/monitors.json`, monitors);

  const channels = partsOf(draft, "channel").flatMap((part) => {
    const server = draft.items.mcp.find(({ from, name }) => from === part.from && name === part.name);
    if (server) draft.deliver(part, "native", part.name);
    else draft.skip(part, "its server does not arrive");
    return server ? { ...asRecord(part.value), server: draft.names.of(server).inner } : [];
  });
  // One field that is missing would unload the plugin.
  const options = partsOf(draft, "option")
    .filter(hasAuthorsNames)
    .map(({ name, value }) => [name, { type: "string", title: name, description: name, ...asRecord(value) }]);
  return {
    ...(channels.length > 0 && { channels }),
    ...(options.length > 0 && { userConfig: Object.fromEntries(options) }),
  };
}

function placeFile(draft: PluginDraft, part: PlacedPart, folder: string): void {
  const file = `${folder}/${posix.basename(part.path)}`;
  if (draft.has(file)) {
    draft.skip(part, "another package in the same plugin has one of this name");
    return;
  }
  const text = part.kind === "theme" ? undefined : part.from.textOf?.(part.path);
  const renamed = text && followNames(text, asHook(part), draft);
  if (renamed && renamed !== text) draft.write(file, renamed);
  else draft.copy(file, join(part.from.tree.dir, part.path));
  draft.deliver(part, "native", `${draft.plugin}:${part.name}`);
}

function placeSettings(draft: PluginDraft, dir: string): void {
  const settings: Record<string, unknown> = {};
  for (const part of partsOf(draft, "setting")) {
    const value = part.name === "agent" ? mainAgent(draft, part) : withOwnRoot(draft, part);
    if (part.name in settings) draft.skip(part, "another package in the same plugin sets it too");
    else if (value === undefined) draft.skip(part, "the subagent that it names does not arrive");
    else {
      settings[part.name] = value;
      draft.deliver(part, "native", part.name);
    }
  }
  if (Object.keys(settings).length > 0) draft.writeJson(`${dir}/settings.json`, settings);
}

function mainAgent({ items, names }: Draft, { from, value }: PlacedPart): string | undefined {
  const subagent = items.subagent.find(
    (one) => one.from === from && [one.ownName, `${from.name}:${one.ownName}`].includes(String(value)),
  );
  return subagent && names.of(subagent).full;
}

/** To Claude Code, the plugin's root is the folder that we made, which holds none of the package's scripts. */
function withOwnRoot(draft: Draft, part: PlacedPart): Record<string, unknown> {
  return mapValues(asRecord(part.value), (value, key) =>
    key === "command" ? standaloneCommand(draft, asHook(part, asString(value))) : value,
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
