// Gives a staged package its npm dependencies: its `node_modules` is a link to a verified install in the cache.

import { readlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { hasCode } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import { listSome } from "../../base/text.ts";
import type { StagedPackage } from "../../model/agent/placed.ts";
import type { PlannedFile } from "../../model/agent/plan.ts";
import type { Home } from "../../model/home.ts";
import { treeDigest } from "../../model/lock/server-record.ts";
import type { PackageContent } from "../../model/package/content.ts";
import type { Item } from "../../model/package/items.ts";
import type { Part } from "../../model/package/parts.ts";
import { type LibrariesSpec, npmRoot, type Place, placeOf } from "../npm-install/spec.ts";
import { entriesAt } from "../plan/copies.ts";
import type { StagingPaths } from "./paths.ts";
import { listFolders } from "./records.ts";

export interface NpmInstall {
  spec: LibrariesSpec;
  place: Place;
}

/** A package as a mode selects it. */
interface Selected extends StagedPackage {
  content: PackageContent;
  items: Item[];
  parts: Part[];
  npmInstall?: NpmInstall;
}

const MODULES = "node_modules";
const SCRIPT = /\.(?:[cm]?[jt]s|[jt]sx|sh|bash)$/;

/** For the report: one for all of the package's npm dependencies, if it can use any. */
export function libraryParts(selected: Selected): Part[] {
  const { module, content, npmInstall } = selected;
  if (!content.npm || !canUseNpmDependencies(selected)) return [];
  const problem = npmInstall ? undefined : (content.npm.problem ?? "only a launch can bring them");
  return [
    {
      kind: "library",
      name: listSome(content.npm.names),
      scope: "package",
      package: module,
      path: "package.json",
      problem,
    },
  ];
}

/** Whether anything that is selected could load a library. Many a `package.json` serves only its repository's tooling. */
function canUseNpmDependencies({ items, parts, tree }: Selected): boolean {
  const runsCode = (item: Item) => {
    if (item.kind === "skill") return entriesAt(tree, item.dir).some(({ path }) => SCRIPT.test(path));
    if (item.kind === "mcp") return item.definition.transport === "stdio";
    return item.kind === "lsp" || (item.kind === "hook" && item.command !== undefined);
  };
  return items.some(runsCode) || parts.some(({ power }) => power);
}

export function withNpmInstall<T extends Selected>(staged: T, home: Home, layout: StagingPaths): T {
  const { lockfile, tree } = staged.content.npm ?? {};
  // A tree that is committed cannot link into this user's cache.
  if (!lockfile || !tree?.length || layout.namesTreesByPackage || !canUseNpmDependencies(staged)) return staged;
  const spec = { module: staged.module, lockfile, tree, tree_digest: treeDigest(tree) };
  const place = placeOf(npmRoot(home), spec);
  // A staged tree is named after all that it holds, and the link is part of that.
  const dir = join(layout.trees, sha256(staged.tree.dir, place.dir).slice(0, 12));
  return { ...staged, tree: { ...staged.tree, dir }, npmInstall: { spec, place } };
}

export function npmLinkOf({ npmInstall }: Pick<Selected, "npmInstall">): PlannedFile[] {
  return npmInstall ? [{ path: MODULES, linkTo: join(npmInstall.place.dir, MODULES) }] : [];
}

/** The names of the installs that a project's staged trees link to, less those of the trees in `except`. */
export function linkedInstalls(layout: StagingPaths, except: string[]): string[] {
  const trees = listFolders(layout.trees).map((name) => join(layout.trees, name));
  return trees.flatMap((dir) => {
    try {
      return except.includes(dir) ? [] : basename(dirname(readlinkSync(join(dir, MODULES))));
    } catch (error) {
      if (hasCode(error, "ENOENT", "ENOTDIR", "EINVAL")) return [];
      throw error;
    }
  });
}
