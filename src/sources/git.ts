import { AgentpackError } from "../base/errors.ts";
import type { Context } from "../model/context.ts";
import { type GitSource, repositoryName } from "../model/source.ts";
import type { Repository } from "./repository.ts";

export function gitRepository(_context: Context, source: GitSource, _root: string): Repository {
  throw new AgentpackError("SOURCE_UNSUPPORTED", `${repositoryName(source)} is not on GitHub`);
}
