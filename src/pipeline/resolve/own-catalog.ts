// Many packages carry a catalog only so that they can be installed from it. Such a catalog offers no choice.
import { statSync } from "node:fs";
import { join } from "node:path";
import { ifSound } from "../../base/errors.ts";
import { ifExists, readIfExists } from "../../base/files.ts";
import { parseJson } from "../../base/json.ts";
import { asRecord, asString } from "../../base/values.ts";
import { limitsFrom } from "../../model/limits.ts";
import { PLUGIN_MANIFESTS } from "../store/markers.ts";
import { folderOfPackage } from "./look-inside.ts";
import { type Offer, repositoryAt } from "./marketplace.ts";
import { isSamePlace, type ResolveContext, type WantedSource } from "./wanted-source.ts";

/** Whether the catalogs of the package `target` offer nothing that can be added but that package. */
export async function offersOnlyItself(target: WantedSource, offers: Offer[], at: ResolveContext): Promise<boolean> {
  const [sole, ...others] = offers;
  const isHere = ({ source }: WantedSource) => isSamePlace(source, target.source, at.root);
  // Each agent's catalog may have its own name for the package. Entries that divide it up carry `plugin`.
  if (!sole || others.length > 0)
    return offers.every((offer) => offer.refusal === undefined && isHere(offer.target) && !offer.target.source.plugin);
  if (sole.refusal !== undefined || isHere(sole.target)) return true;

  // A clone or a fork lists the repository that it came from, and only its manifest tells that this is the same package.
  const { source } = sole.target;
  if (source.type === "path" || source.path !== "") return false;
  return manifestsIn(await folderOfPackage(target, at), at).some(({ name, repository }) => {
    const address = asString(asRecord(repository).url ?? repository) ?? "";
    const home = repositoryAt(address.replace(/^git\+/, ""));
    return name === sole.name || (home !== undefined && isSamePlace(home, source, at.root));
  });
}

/** An unusable manifest is reported when the package is read. */
function manifestsIn(dir: string, { context }: ResolveContext): Record<string, unknown>[] {
  return PLUGIN_MANIFESTS.map((file) => join(dir, file)).flatMap((path) => {
    const stats = ifExists(() => statSync(path));
    const bytes = stats?.isFile() && stats.size <= limitsFrom(context.env).configBytes && readIfExists(path);
    return bytes ? [asRecord(ifSound(() => parseJson(bytes, path)))] : [];
  });
}
