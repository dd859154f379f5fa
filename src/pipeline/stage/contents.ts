// What a project's packages and its overlay hold, whatever the mode.

import type { Context } from "../../model/context.ts";
import { limitsFrom } from "../../model/limits.ts";
import { OVERLAY } from "../../model/manifest/selectors.ts";
import type { PackageContent } from "../../model/package/content.ts";
import type { VerifiedTree } from "../../model/package/tree.ts";
import type { Scope } from "../../model/scope.ts";
import { readOverlay, readPackage } from "../read/read.ts";
import type { Overlay } from "./overlay.ts";

export interface LockedTree {
  module: string;
  tree: VerifiedTree;
  include?: string[];
}

export interface ReadPackage {
  scope: Exclude<Scope, "manifest">;
  module: string;
  /** Set for the overlay's folder of one agent. */
  agent?: string;
  include?: string[];
  content: PackageContent;
  source: VerifiedTree;
}

/** The lock, the approval and the plan of one command all read the same packages. */
const contents = new WeakMap<VerifiedTree, Map<string, PackageContent>>();

export function contentOf({ env }: Context, { module, tree, include }: LockedTree): PackageContent {
  const key = JSON.stringify([module, include]);
  const content = contents.get(tree)?.get(key) ?? readPackage(tree, module, { limits: limitsFrom(env), include });
  contents.set(tree, (contents.get(tree) ?? new Map()).set(key, content));
  return content;
}

/** The packages in manifest order, then the overlay. */
export function readPackages(
  context: Context,
  { packages, overlay }: { packages: LockedTree[]; overlay: Overlay },
): ReadPackage[] {
  const limits = limitsFrom(context.env);
  return [
    ...packages.map(
      (locked): ReadPackage => ({
        scope: "package",
        module: locked.module,
        include: locked.include,
        source: locked.tree,
        content: contentOf(context, locked),
      }),
    ),
    ...overlay.parts.map(
      ({ agent, tree }): ReadPackage => ({
        scope: "overlay",
        module: OVERLAY,
        agent,
        source: tree,
        content: readOverlay(tree, limits),
      }),
    ),
  ];
}
