import { execFileSync } from "node:child_process";
import { join } from "node:path";

/** Commits all that the project holds. `add(name)` then gives the folder of a new linked worktree. */
export function commitProject(project) {
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.test", ...args], {
      cwd: project.dir,
      env: project.user.env,
      stdio: "pipe",
    });
  git("init");
  git("add", ".");
  git("commit", "-m", "Start");
  return {
    add(name) {
      const dir = join(project.user.dir, name);
      git("worktree", "add", "--detach", dir);
      return dir;
    },
  };
}
