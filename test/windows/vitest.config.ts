import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/windows/**/*.test.ts"],
    globalSetup: "test/windows/rig/prefix.ts",
    testTimeout: 120_000,
    maxWorkers: 3,
    isolate: false,
  },
});
