import { openText } from "../base/edit/text.ts";
import { AgentpackError } from "../base/errors.ts";
import type { Context } from "../model/context.ts";
import { limitsFrom } from "../model/limits.ts";
import { parseManifest, refuseManifest } from "../model/manifest/manifest.ts";
import { LOCK_FILE, type Project } from "../model/project.ts";
import { readPackage } from "../pipeline/read/read.ts";
import { readRequirements } from "../pipeline/resolve/requirements.ts";
import { describeChanges, resolvePackages } from "../pipeline/resolve/resolve.ts";
import { openStore } from "../pipeline/store/store.ts";
import { readLock, readProjectFiles } from "../project/files.ts";

/** Fetches every locked package that the cache lacks, so that what is cached never shows in the result. */
export async function projectSbom(context: Context, project: Project): Promise<object> {
  const files = readProjectFiles(project);
  if (!files.lock.bytes) throw staleLock("is missing");
  const manifest = parseManifest(openText(files.manifest.bytes ?? Buffer.of(), refuseManifest).text);
  const lock = readLock(files.lock);
  const store = openStore(context, project.root);
  const resolved = await resolvePackages(context, store, manifest, lock.packages, { frozen: true });
  const changes = describeChanges(
    lock.packages,
    resolved.map(({ locked }) => locked),
  );
  if (changes.length > 0) throw staleLock(`is behind the project (${changes.join("; ")})`);

  const limits = limitsFrom(context.env);
  const packages = resolved.map(({ module, locked, tree }) => ({
    locked,
    license: readPackage(tree, module, { limits }).license,
    requires: readRequirements(module, tree.dir, limits).map((requirement) => requirement.module),
  }));
  // Its libraries build tables as they load.
  const { buildSbom } = await import("../features/sbom/sbom.ts");
  return buildSbom(lock, packages);
}

function staleLock(problem: string): AgentpackError {
  return new AgentpackError("LOCK_STALE", `${LOCK_FILE} ${problem}`, { hint: "Run `agentpack lock` first" });
}
