import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { AgentpackError } from "../../base/errors.ts";
import { draftPath, ifExists } from "../../base/files.ts";
import { decodeText } from "../../base/text.ts";
import type { MergeContext } from "../../model/agent/agent.ts";
import type { Context } from "../../model/context.ts";
import type { StagingPaths } from "./paths.ts";

/** The caller removes `dir` when the launch ends. If it is killed, the next collection does. */
export function openScratch({ cwd, env, reporter }: Context, layout: StagingPaths): MergeContext & { dir: string } {
  const dir = draftPath(layout.scratch, "launch");
  return {
    dir,
    cwd,
    userEnv: env,
    warn: (message) => reporter.warn(message),
    read(file, flag) {
      const bytes = ifExists(() => readFileSync(resolve(cwd, file)));
      if (bytes) return decodeText(bytes);
      throw new AgentpackError("FILE_MISSING", `${flag} names ${file}, which does not exist`, {
        hint: "Check the path",
      });
    },
    write(name, content) {
      mkdirSync(dir, { recursive: true, mode: 0o700 });
      writeFileSync(join(dir, name), content, { mode: 0o600 });
      return join(dir, name);
    },
  };
}
