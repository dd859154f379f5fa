import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/{unit,cli}/**/*.test.ts"],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // More than two cores, since a test often waits for a child, a timer or the disk.
    maxWorkers: 4,
    isolate: false,
    // See test/rig/residents.ts.
    env: { AGENTPACK_TEST_RESIDENTS: process.env.AGENTPACK_TEST_RESIDENTS ?? "1" },
  },
});
