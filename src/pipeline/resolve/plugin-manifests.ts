import { statSync } from "node:fs";
import { join } from "node:path";
import { ifSound } from "../../base/errors.ts";
import { ifExists, readIfExists } from "../../base/files.ts";
import { parseJson } from "../../base/json.ts";
import { asRecord } from "../../base/values.ts";
import type { Limits } from "../../model/limits.ts";
import { PORTABLE_MANIFESTS } from "../read/layouts.ts";
import { PLUGIN_MANIFESTS } from "../store/markers.ts";

/** The fields of each plugin manifest in `dir`. An unusable manifest is reported when the package is read. */
export function manifestsIn(dir: string, { configBytes }: Limits): Record<string, unknown>[] {
  return [...PLUGIN_MANIFESTS, ...PORTABLE_MANIFESTS].flatMap((file) => {
    const path = join(dir, file);
    const stats = ifExists(() => statSync(path));
    const bytes = stats?.isFile() && stats.size <= configBytes && readIfExists(path);
    return bytes ? [asRecord(ifSound(() => parseJson(bytes, path)))] : [];
  });
}
