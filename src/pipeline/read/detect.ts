// Every place where a package may keep items, whichever agent they are for.
import { decodeText } from "../../base/text.ts";
import { mapValues } from "../../base/values.ts";
import { find, findFile, readFile } from "./files.ts";
import {
  APM,
  APM_MANIFEST,
  BARE_SKILL,
  GEMINI,
  GEMINI_MANIFEST,
  type PackageLayout,
  PI,
  PI_MANIFEST,
  PLUGIN,
  PORTABLE,
  PORTABLE_MANIFESTS,
  SKILL_FILE,
  VENDOR_MANIFESTS,
  WITHOUT_MANIFEST,
} from "./layouts.ts";
import type { Reading } from "./reading.ts";

export function widestLayout(reading: Reading): PackageLayout {
  const has = (...paths: string[]) => paths.some((path) => findFile(reading.root, path));
  const isPlugin = has(...VENDOR_MANIFESTS, "agentpack.toml");
  if (!isPlugin && has(SKILL_FILE)) return BARE_SKILL;

  const others = [
    ...(isForPi(reading) ? [PI] : []),
    ...(has(APM_MANIFEST) || find(reading.root, ".apm") ? [APM] : []),
    ...(has(GEMINI_MANIFEST) ? [GEMINI] : []),
    ...(has(...PORTABLE_MANIFESTS) ? PORTABLE : []),
  ];
  return isPlugin || others.length > 0 ? besidePlugin(others) : { ...besidePlugin(WITHOUT_MANIFEST), manifests: [] };
}

/** Beside a manifest, an agent's hidden folder is the author's set-up for working on the package. */
export function withoutOwnSetup(layout: PackageLayout): PackageLayout {
  const folders = mapValues(layout.folders, (starts) => starts.filter(({ path }) => !/^\.(?!apm\/)/.test(path)));
  return layout.manifests.length === 0 ? layout : { ...layout, folders };
}

/** Most `package.json` files have nothing to do with agents, so a fault in one of those deserves no warning. */
export function isForPi({ root, tree, limits }: Reading): boolean {
  const file = findFile(root, PI_MANIFEST);
  return (
    !!file && file.size <= limits.configBytes && /"pi"\s*:\s*\{|"pi-package"/.test(decodeText(readFile(tree, file)))
  );
}

export function merge(layouts: PackageLayout[]): PackageLayout {
  return {
    manifests: layouts.flatMap(({ manifests }) => manifests),
    folders: joinLists(layouts.map(({ folders }) => folders)),
    configs: joinLists(layouts.map(({ configs }) => configs)),
    contextFiles: layouts.flatMap(({ contextFiles = [] }) => contextFiles),
  };
}

/** The plugin layout has the first say on names and the last on definitions. */
function besidePlugin(others: PackageLayout[]): PackageLayout {
  return { ...merge([...others, PLUGIN]), folders: merge([PLUGIN, ...others]).folders };
}

function joinLists<T>(tables: Record<string, T[]>[]): Record<string, T[]> {
  const joined: Record<string, T[]> = {};
  for (const [key, list] of tables.flatMap(Object.entries)) joined[key] = [...(joined[key] ?? []), ...list];
  return joined;
}
