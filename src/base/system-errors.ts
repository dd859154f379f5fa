import { AgentpackError } from "./errors.ts";

const NO_ACCESS = "Check the path's owner and permissions, or set AGENTPACK_HOME to a folder that you can write";
const NO_SPACE = "Free some space (`agentpack gc` empties unused caches), then run the command again";

/** What the system's refusals mean for the user. They can strike at any file call, so they are explained here. */
const SYSTEM_FAILURES: Record<string, [cause: string, hint: string]> = {
  EACCES: ["permission denied", NO_ACCESS],
  EPERM: [
    "not permitted",
    process.platform === "win32" ? `Close any program that has it open. ${NO_ACCESS}` : NO_ACCESS,
  ],
  EBUSY: ["another program is using it", "Close that program, then run the command again"],
  EROFS: ["the file system is read-only", NO_ACCESS],
  ENOSPC: ["the disk is full", NO_SPACE],
  EDQUOT: ["the disk quota is used up", NO_SPACE],
  EFBIG: ["a file is larger than the system allows", "Raise the limit (`ulimit -f`), then run the command again"],
  EMFILE: ["too many files are open", "Raise the limit (`ulimit -n`), then run the command again"],
  ENOENT: ["no such file or folder", "Check that the path exists, then run the command again"],
  ENOTDIR: ["a file stands where a folder is needed", "Move that file away, then run the command again"],
  EEXIST: ["a file stands where a folder is needed", "Move that file away, then run the command again"],
  EISDIR: ["a folder stands where a file is needed", "Move that folder away, then run the command again"],
  ELOOP: ["links point at each other", "Fix or remove the link, then run the command again"],
  ENAMETOOLONG: ["a path is too long", "Set AGENTPACK_HOME to a shorter path"],
};

export function explainSystemError(error: unknown): AgentpackError | undefined {
  if (!(error instanceof Error)) return undefined;
  const { code = "", path, syscall } = error as NodeJS.ErrnoException;
  const [cause, hint] = SYSTEM_FAILURES[code] ?? [];
  if (!cause)
    return syscall ? new AgentpackError("SYSTEM", error.message, { hint: "Run the command again" }) : undefined;
  return new AgentpackError("SYSTEM", path ? `${cause}: ${path}` : cause, { hint });
}
