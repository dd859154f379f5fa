import type { LockedPackage } from "../../model/lock/lockfile.ts";
import { commitKey } from "../../model/source.ts";
import { lockedRemote } from "./pin.ts";

/** For each skill package that a plugin among `packages` already holds, that plugin's module. */
export function findShadowed(packages: LockedPackage[]): Map<string, string> {
  // A catalog entry takes only a part of the folder that it shares, so it may well leave the skill out.
  const plugins = packages.filter(({ kind, source }) => kind === "plugin" && !source.plugin);
  return new Map(
    packages.flatMap((skill) => {
      const holder = skill.kind === "skill" && plugins.find((plugin) => holds(plugin, skill));
      return holder ? [[skill.module, holder.module] as const] : [];
    }),
  );
}

function holds(plugin: LockedPackage, skill: LockedPackage): boolean {
  if (plugin.commit !== skill.commit) return false;
  const [outer, inner] = [plugin, skill].map(lockedRemote);
  if (!outer || !inner || commitKey(outer, plugin.commit) !== commitKey(inner, skill.commit)) return false;
  return outer.path === "" || `${inner.path}/`.startsWith(`${outer.path}/`);
}
