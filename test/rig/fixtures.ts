import { rmSync } from "node:fs";
import { join } from "node:path";
import { test as base } from "vitest";
import { scratchDirectory } from "./files.ts";
import { createUser } from "./user.ts";

export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern
  scratch: async ({}, use) => {
    const dir = scratchDirectory();
    await use(dir);
    rmSync(dir, { recursive: true, force: true });
  },
  /** Makes another person, with a home of their own. */
  newUser: ({ scratch }, use) => use((name) => createUser(join(scratch, name))),
  user: ({ newUser }, use) => use(newUser("user")),
  project: ({ user }, use) => use(user.project()),
});
