import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/agents/**/*.test.ts"],
    testTimeout: 180_000,
    hookTimeout: 60_000,
    // One more than two cores, since an agent often waits.
    maxWorkers: 3,
    isolate: false,
  },
});
