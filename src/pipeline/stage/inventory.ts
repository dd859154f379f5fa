// Reads a project's packages and applies a mode: everything about a plan that does not depend on an agent's ways.

import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { isSwitchedOff } from "../../base/env.ts";
import { sha256 } from "../../base/hash.ts";
import { type Agent, BUNDLE } from "../../model/agent/agent.ts";
import type { Placed, ServerPin } from "../../model/agent/placed.ts";
import type { Inventory } from "../../model/agent/plan.ts";
import type { Context } from "../../model/context.ts";
import { type Diagnostic, locatedAt, warning } from "../../model/diagnostic.ts";
import { limitsFrom } from "../../model/limits.ts";
import type { Lock } from "../../model/lock/lockfile.ts";
import { findRecord } from "../../model/lock/server-record.ts";
import type { Manifest } from "../../model/manifest/manifest.ts";
import { explainMiss, findSelectable, type Selectables } from "../../model/manifest/selectables.ts";
import { findMode, OVERLAY, selectionOf } from "../../model/manifest/selectors.ts";
import { editionFor } from "../../model/package/content.ts";
import type { McpServer } from "../../model/package/items.ts";
import { isUsersOwn } from "../../model/scope.ts";
import { type Offer, settleClashes } from "../plan/clashes.ts";
import { entriesAt } from "../plan/copies.ts";
import { readPackages } from "./contents.ts";
import { type LayerSources, layersOf, type ManifestLayer, withoutFiles } from "./layers.ts";
import { withNpmInstall } from "./npm-install.ts";
import { OVERLAY_SWITCH } from "./overlay.ts";
import type { StagingPaths } from "./paths.ts";
import { listSelectables } from "./selectables.ts";
import { dataDirOf, offerEdition, pluginNamer, type SelectedPackage, select } from "./selection.ts";

export interface Sources extends LayerSources {
  lock: Pick<Lock, "servers">;
}

export interface ModeInventory {
  mode: string;
  naming: Manifest["naming"];
  /** Those of which something is selected. */
  packages: SelectedPackage[];
  /** The same for all agents that get the same editions, and have no folder of their own in the overlay. */
  forAgent(agent: Pick<Agent, "id" | "format">): Inventory;
  /** The variables of the options that any package, selected or not, has as a secret. */
  secretOptions: ReadonlySet<string>;
  /** Stands for everything that the items were made from. */
  digest: string;
  /** About the project's own files, which the user can mend. */
  warnings: Diagnostic[];
  /** About the packages, each with the modules that it concerns. */
  packageWarnings: { modules: string[]; diagnostic: Diagnostic }[];
}

export function takeInventory(context: Context, sources: Sources, layout: StagingPaths, mode: string): ModeInventory {
  const { manifest, overlay } = sources;
  const selection = selectionOf(findMode(manifest.modes, mode));
  const layers = layersOf(context, sources);
  const all = layers.flatMap((layer) => (layer.scope === "manifest" ? [] : select(layer, selection, overlay, layout)));
  const packages = all
    .filter(
      ({ items, parts, content, selects }) =>
        items.length + parts.length > 0 || content.editions[0].faults.some(selects),
    )
    .map((staged) => withNpmInstall(staged, context.home, layout));
  const servers = layers
    .flatMap((layer) => (layer.scope === "manifest" ? offersOf(layer, layout) : []))
    .filter(({ item }) => selection.server(item.name));
  const found = all.flatMap(({ module, content }) =>
    content.warnings.map((one) => ({ modules: [module], diagnostic: locatedAt(one, { package: module }) })),
  );
  const settled = new Map<string, Inventory>();

  function forAgent({ id, format }: Partial<Pick<Agent, "id" | "format">>): Inventory {
    const offering = packages.filter(({ agent }) => agent === undefined || agent === id);
    const key = JSON.stringify(
      offering.map(({ agent, content }) => [
        agent,
        editionFor(content, format).format,
        content.editions.some((one) => one.format === format),
      ]),
    );
    const known = settled.get(key);
    if (known) return known;
    const pluginOf = manifest.naming === "native" ? pluginNamer() : () => BUNDLE;
    const editions = offering.map((selected) => offerEdition(selected, format, pluginOf));
    const { items, displaced } = settleClashes([...editions.flatMap(({ offers }) => offers), ...servers], {
      haveSameFiles: (a, b) => digestOfSkill(a, packages) === digestOfSkill(b, packages),
      warn: (diagnostic, modules) => found.push({ modules, diagnostic }),
      records: sources.lock.servers,
    });
    for (const item of [...items, ...displaced.map(({ item }) => item)])
      if (item.kind === "mcp") item.pin = pinOf(item, sources);
    const isOn = (item: Placed) => item.kind !== "mcp" || !item.isDisabled;
    const inventory = {
      items: items.filter(isOn),
      displaced: displaced.filter(({ by }) => isOn(by)),
      parts: editions.flatMap(({ parts }) => parts),
    };
    settled.set(key, inventory);
    return inventory;
  }

  forAgent({});
  const isProjects = ({ modules }: (typeof found)[number]) =>
    modules.every((module) => layers.some((layer) => layer.module === module && isUsersOwn(layer)));
  const everyServer = [...servers.map(({ item }) => item), ...packages.flatMap(({ items }) => items)];
  const inputs = [
    limitsFrom(context.env),
    [sources.project.root, sources.project.workspace, manifest.naming],
    [...manifest.servers].filter(([name]) => selection.server(name)),
    everyServer.map((item) => item.kind === "mcp" && pinOf(item, sources)),
    packages.map(({ tree, items, include }) => [tree.dir, include, items.map(({ kind, name }) => `${kind} ${name}`)]),
  ];
  return {
    mode,
    naming: manifest.naming,
    packages,
    forAgent,
    secretOptions: new Set(
      all.flatMap(({ options = [] }) => options.flatMap((one) => (one.isSecret ? one.variable : []))),
    ),
    digest: sha256(JSON.stringify(inputs)),
    warnings: [
      ...overlay.warnings,
      ...strayWarnings(context, sources, [mode]),
      ...found.filter(isProjects).map(({ diagnostic }) => diagnostic),
    ],
    packageWarnings: found.filter((one) => !isProjects(one)),
  };
}

export function selectablesOf(context: Context, sources: Sources): Selectables {
  return listSelectables(readPackages(context, sources), sources.manifest, sources.overlay);
}

/** One for each selector of those modes that matches nothing. */
export function strayWarnings(context: Context, sources: Sources, modes: string[]): Diagnostic[] {
  const isOverlayOff = isSwitchedOff(context.env[OVERLAY_SWITCH]);
  let selectables: Selectables | undefined;
  return modes.flatMap((name) => {
    const { enable, disable } = findMode(sources.manifest.modes, name);
    return [...enable, ...disable].flatMap((selector) => {
      selectables ??= selectablesOf(context, sources);
      if (findSelectable(selectables, selector) || (isOverlayOff && selector.startsWith(OVERLAY))) return [];
      const { problem, hint } = explainMiss(selectables, selector);
      return warning("SELECTOR_INVALID", `mode \`${name}\`: ${problem}`, hint);
    });
  });
}

function offersOf(layer: ManifestLayer, layout: StagingPaths): Offer[] {
  const from = withoutFiles(layer, dataDirOf(layer.module, layout));
  return layer.servers.map((item) => ({ item, from }));
}

function pinOf({ name, definition }: McpServer, { lock, manifest }: Sources): ServerPin | undefined {
  const record = findRecord(lock.servers, name, definition);
  return record && { record, runsScripts: manifest.installScripts.includes(record.name) };
}

function digestOfSkill(skill: Placed, packages: SelectedPackage[]): string {
  const source = packages.find(({ tree }) => tree === skill.from.tree)?.source.dir ?? "";
  const dir = skill.kind === "skill" ? skill.dir : skill.path;
  return sha256(
    ...entriesAt(skill.from.tree, dir)
      .filter(({ path }) => path !== skill.path)
      .map(
        (entry) =>
          `${posix.relative(dir, entry.path)}\0${sha256(entry.type === "file" ? readFileSync(join(source, entry.path)) : entry.target)}`,
      ),
  );
}
