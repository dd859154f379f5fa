import { AgentpackError } from "../base/errors.ts";
import { sha256 } from "../base/hash.ts";
import type { Context } from "../model/context.ts";
import { formatLock } from "../model/lock/write.ts";
import type { Project } from "../model/project.ts";
import type { Consent } from "../project/approval/review.ts";
import { type ProjectFile, readProjectFiles } from "../project/files.ts";
import { replaceWithBackup } from "../project/restore-journal.ts";
import { refuseDefinitionWrite } from "../project/strict.ts";
import { lockProject, readProject } from "../project/transaction.ts";
import { stageProject } from "./sync.ts";
import { pendingSubjects, requireApproval } from "./trust.ts";

export interface Replacement {
  manifest: Buffer;
  lock: Buffer;
  mode: string;
  /** `definitionDigest` of the files that the user has compared it with. */
  base: string;
  consent: Consent;
}

export function definitionDigest(project: Project): string {
  return sha256(JSON.stringify(Object.values(readProjectFiles(project)).map(({ bytes }) => bytes && sha256(bytes))));
}

/** The files change last, once the new pair is fetched, approved and staged. Gives the backups of the old ones. */
export function replaceDefinition(context: Context, project: Project, wanted: Replacement): Promise<string[]> {
  refuseDefinitionWrite(project);
  return lockProject(context, project, async () => {
    const files = readProjectFiles(project);
    if (definitionDigest(project) !== wanted.base) {
      throw new AgentpackError("PROJECT_CHANGED", "the project has changed since the preview", {
        hint: "Preview the change again",
      });
    }
    const asWanted = {
      manifest: { ...files.manifest, bytes: wanted.manifest },
      lock: { ...files.lock, bytes: wanted.lock },
    };
    const lock = await readProject(context, project, {}, asWanted).then(async (state) => {
      requireApproval(context, project, pendingSubjects(context, state), wanted.consent);
      await stageProject(context, state, { mode: wanted.mode });
      const followed = formatLock(state.lock);
      return followed === formatLock(state.previous) ? wanted.lock : Buffer.from(followed);
    });
    const pairs: [ProjectFile, Buffer][] = [
      [files.manifest, wanted.manifest],
      [files.lock, lock],
    ];
    const changed = pairs.filter(([{ bytes = Buffer.of() }, content]) => !bytes.equals(content));
    return replaceWithBackup(context, project, changed);
  });
}
