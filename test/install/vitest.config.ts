import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/install/**/*.test.ts"],
    globalSetup: "test/install/npms.ts",
    testTimeout: 600_000,
    hookTimeout: 120_000,
  },
});
