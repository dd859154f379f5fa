import { join } from "node:path";
import { test as base } from "../../rig/fixtures.ts";
import { installStandIns } from "../../rig/stand-in.ts";
import { AGENTPACK } from "../../rig/user.ts";

/** The last release's source, with its build in `dist`. */
export const RELEASE_ROOT = process.env.AGENTPACK_TEST_RELEASE;
if (!RELEASE_ROOT) throw new Error("Run these tests with `npm run test:compat`, which builds the last release");
export const RELEASE = join(RELEASE_ROOT, "dist", "agentpack.cjs");

/** Every user starts on the release, has stand-ins for two agents, and approves nothing unasked. */
export const test = base.extend({
  newUser: ({ newUser }, use) =>
    use((name) => {
      const user = newUser(name);
      user.program = RELEASE;
      delete user.env.AGENTPACK_TRUST;
      installStandIns(user, "claude", "codex");
      return user;
    }),
});

/** From here on the user runs the current build, with the same home. */
export function upgrade(user) {
  user.program = AGENTPACK;
  return user;
}
