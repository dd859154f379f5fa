// The parsers that are our own, on seeded input. `FUZZ_ROUNDS=50` makes it a long run.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { build } from "esbuild";
import { expect } from "vitest";
import { REPOSITORY } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";

const ROUNDS = Number(process.env.FUZZ_ROUNDS ?? 1);
/** Far above what linear work needs, and far below what quadratic work on the long inputs does. */
const CAPS = { heapMegabytes: 256, seconds: 50 * ROUNDS };

test.for(["frontmatter", "shell lines", "globs", "specs", "lock conflicts"])(
  "no input crashes or stalls the reading of %s",
  { timeout: (CAPS.seconds + 30) * 1000 },
  async (parser, { scratch }) => {
    const outfile = join(scratch, "fuzz.cjs");
    const entryPoints = [join(REPOSITORY, "test/rig/fuzz.ts")];
    await build({
      entryPoints,
      outfile,
      bundle: true,
      platform: "node",
      mainFields: ["module", "main"],
      logLevel: "error",
    });

    const args = [`--max-old-space-size=${CAPS.heapMegabytes}`, outfile, parser, String(ROUNDS)];
    const { status, stdout, stderr } = spawnSync(process.execPath, args, {
      timeout: CAPS.seconds * 1000,
      encoding: "utf8",
      maxBuffer: 1 << 28,
    });

    expect(status, `The last input was ${stdout.trimEnd().split("\n").at(-1)}\n${stderr}`).toBe(0);
  },
);
