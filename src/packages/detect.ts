// Tells a package's layout from its files. One published for several agents has several at once.
import { decodeText } from "../base/text.ts";
import { find, findFile, readFile } from "./files.ts";
import {
  APM,
  APM_MANIFEST,
  BARE_SKILL,
  GEMINI,
  GEMINI_MANIFEST,
  type Layout,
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

export function layoutOf(reading: Reading): Layout {
  const has = (...paths: string[]) => paths.some((path) => findFile(reading.root, path));
  const isPlugin = has(...VENDOR_MANIFESTS, "agentpack.toml");
  if (!isPlugin && has(SKILL_FILE)) return BARE_SKILL;

  const others = [
    ...(isForPi(reading) ? [PI] : []),
    ...(has(APM_MANIFEST) || find(reading.root, ".apm") ? [APM] : []),
    ...(has(GEMINI_MANIFEST) ? [GEMINI] : []),
    ...(has(...PORTABLE_MANIFESTS) ? PORTABLE : []),
  ];
  return isPlugin || others.length > 0 ? merge(others) : { ...merge(WITHOUT_MANIFEST), manifests: [] };
}

/** Most `package.json` files have nothing to do with agents, so a fault in one of those deserves no warning. */
function isForPi({ root, tree, limits }: Reading): boolean {
  const file = findFile(root, PI_MANIFEST);
  return (
    !!file && file.size <= limits.configBytes && /"pi"\s*:\s*\{|"pi-package"/.test(decodeText(readFile(tree, file)))
  );
}

/** The plugin layout has the first say on names and the last on definitions. */
function merge(others: Layout[]): Layout {
  return {
    manifests: [...others, PLUGIN].flatMap(({ manifests }) => manifests),
    folders: joinLists([PLUGIN, ...others].map(({ folders }) => folders)),
    configs: joinLists([...others, PLUGIN].map(({ configs }) => configs)),
    contextFiles: others.flatMap(({ contextFiles = [] }) => contextFiles),
  };
}

function joinLists<T>(tables: Record<string, T[]>[]): Record<string, T[]> {
  const joined: Record<string, T[]> = {};
  for (const [key, list] of tables.flatMap(Object.entries)) joined[key] = [...(joined[key] ?? []), ...list];
  return joined;
}
