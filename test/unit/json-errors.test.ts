import { expect } from "vitest";
import { writeFiles } from "../rig/files.ts";
import { test as base } from "../rig/fixtures.ts";
import { runInProcess } from "../rig/in-process.ts";

const test = base.extend({
  run: ({ user }, use) => use((line) => runInProcess(line.split(" "), { cwd: user.dir, env: user.env })),
});

test.for([
  ["list", "NO_PROJECT", 1],
  ["preflight", "NO_PROJECT", 2],
  ["preflight --receipt latest", "USAGE", 2],
  ["list --colour", "USAGE", 2],
])("`%s --json` prints %s, and fails as it does without the flag", async ([line, code, exitCode], { run }) => {
  const [plain, json] = [await run(line), await run(`${line} --json`)];
  expect(plain).toEqual({ exitCode, stdout: "", stderr: json.stderr });
  expect(json.exitCode).toBe(exitCode);
  const { error } = JSON.parse(json.stdout);
  expect(error.code).toBe(code);
  expect(json.stderr).toBe(`error: ${error.message}\nhint: ${error.hint}\n`);
});

test.for(["claude --json", "list --colour -- --json", "mode show -- --json"])(
  "in `%s` the flag is not agentpack's",
  async (line, { run, user }) => {
    writeFiles(user.dir, { "agentpack.toml": "[" });
    expect(await run(line)).toMatchObject({ stdout: "", stderr: expect.stringContaining("error: ") });
  },
);
