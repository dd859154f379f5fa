// A bare version is a range, as in Cargo. People who come from npm expect that very version.
import { hasCode } from "../../base/errors.ts";
import type { LockedPackage } from "../../model/lock/lockfile.ts";
import { isNamedByKey, type RemoteSource } from "../../model/source.ts";
import { constraintOf } from "../../model/sources/address.ts";
import type { Store } from "../store/store.ts";
import { revisionOf } from "./pin.ts";
import { inRange, type Revision } from "./refs.ts";
import { versionsOf } from "./version-tags.ts";
import { addCommand, type ResolveContext, type WantedSource } from "./wanted-source.ts";

export async function warnOfOtherVersion(
  target: WantedSource,
  locked: LockedPackage,
  at: ResolveContext,
): Promise<void> {
  const { source, catalog, ref = "" } = target;
  const taken = revisionOf(locked);
  const exact = `=${ref}`;
  const isBareVersion = constraintOf(target).type === "range" && /^\d[\w.+-]*$/.test(ref);
  if (source.type === "path" || !isBareVersion || !inRange(taken.ref, ref) || inRange(taken.ref, exact)) return;

  // Beside a Git URL, an entry is named through its catalog.
  const command = (pin: string) =>
    source.plugin && !isNamedByKey(source) && catalog && catalog.type !== "path"
      ? addCommand(catalog, pin, at, ["--plugin", source.plugin])
      : addCommand(source, pin, at);
  const advice = (await lacks(at.store, source, exact, taken))
    ? `It has no version ${ref}. To stay on this one, run \`${command(taken.ref)}\``
    : `For exactly ${ref}, run \`${command(exact)}\``;
  at.context.reporter.warn(`\`${ref}\` means the range ^${ref}, so \`${locked.module}\` is at ${taken.ref}. ${advice}`);
}

async function lacks(store: Store, source: RemoteSource, range: string, taken: Revision): Promise<boolean> {
  try {
    const versions = await versionsOf(store, source, await store.refs(source), taken);
    return !versions.some(({ ref }) => inRange(ref, range));
  } catch (error) {
    // The lock had the pin already, and a remark is no reason to fail.
    if (hasCode(error, "NETWORK", "TIMEOUT")) return false;
    throw error;
  }
}
