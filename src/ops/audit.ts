import { resolve } from "node:path";
import { decodeText } from "../base/text.ts";
import { audit } from "../features/audit/audit.ts";
import type { Context } from "../model/context.ts";
import type { LineDiagnostic } from "../model/diagnostic.ts";
import { reportWarnings } from "../model/diagnostic.ts";
import { locksOverlay, type Project } from "../model/project.ts";
import { type ReadPackage, readPackages } from "../pipeline/stage/contents.ts";
import { readProjectFiles } from "../project/files.ts";
import type { ProjectState } from "../project/state.ts";
import { readProject } from "../project/transaction.ts";
import { sourcesOf } from "./sync.ts";

/** Covers every mode. It needs no network, writes no project file and runs nothing. */
export function auditProject(context: Context, project: Project): Promise<LineDiagnostic[]> {
  return readProject(context, project, { offline: true }).then((state) => {
    const files = readProjectFiles(project);
    const sources = sourcesOf(context, state);
    reportWarnings(context.reporter, sources.overlay.warnings);
    return audit({
      root: project.root,
      locksOverlay: locksOverlay(project),
      manifest: state.manifest,
      manifestText: decodeText(files.manifest.bytes ?? Buffer.of()),
      lock: state.previous,
      lockText: decodeText(files.lock.bytes ?? Buffer.of()),
      packages: readPackages(context, sources).map((read) => ({ ...read, folder: folderOf(state, read) })),
    });
  });
}

function folderOf({ project, manifest }: ProjectState, { scope, module, source }: ReadPackage): string | undefined {
  if (scope === "overlay") return source.dir;
  const declared = manifest.dependencies.find((dependency) => dependency.module === module)?.source;
  return declared?.type === "path" ? resolve(project.root, declared.dir) : undefined;
}
