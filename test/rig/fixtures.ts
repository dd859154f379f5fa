import { rmSync } from "node:fs";
import { join } from "node:path";
import { test as base } from "vitest";
import { scratchDirectory } from "./files.ts";
import { startForge } from "./forge.ts";
import { createUser } from "./user.ts";

export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern
  scratch: async ({}, use) => {
    const dir = scratchDirectory();
    await use(dir);
    rmSync(dir, { recursive: true, force: true });
  },
  forge: async ({ scratch }, use) => {
    const forge = await startForge(join(scratch, "forge"));
    await use(forge);
    await forge.close();
  },
  /** Makes another person, with a home of their own. Their GitHub is the forge. */
  newUser: ({ scratch, forge }, use) =>
    use((name) => createUser(join(scratch, name), { AGENTPACK_GITHUB_URL: forge.url })),
  user: ({ newUser }, use) => use(newUser("user")),
  project: ({ user }, use) => use(user.project()),
});
