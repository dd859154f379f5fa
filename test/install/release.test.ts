import { once } from "node:events";
import { appendFileSync, cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, expect } from "vitest";
import { listFiles, REPOSITORY, scratchDirectory, skill } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { start } from "../rig/user.ts";
import { expectWorkingGateway } from "./gateway.ts";

const { version } = JSON.parse(readFileSync(join(REPOSITORY, "package.json"), "utf8"));
const TARBALL = `agentpack-${version}.tgz`;
const made = scratchDirectory();
/** Below /damaged, the tarball has one more byte. */
const server = createServer((request, response) => {
  const file = join(made, request.url.split("/").at(-1));
  const extra = request.url.startsWith("/damaged") && file.endsWith(".tgz") ? "!" : "";
  response.end(Buffer.concat([readFileSync(file), Buffer.from(extra)]));
});
const base = () => `http://127.0.0.1:${server.address().port}`;
const release = (dir, ...args) =>
  start(
    process.execPath,
    [join(REPOSITORY, "scripts/release.mjs"), "--out", dir, "--url", `${base()}/v{version}`, ...args],
    { env: process.env },
  ).done;

/** Runs the first command of the notes, as a reader would. */
function install(user, env) {
  const command = readFileSync(join(made, "notes.md"), "utf8").split("\n")[1];
  expect(command).toBe(`curl -fsSL ${base()}/v${version}/install.sh | sh`);
  return start("sh", ["-c", command], { env: { ...user.env, ...env } }).done;
}

beforeAll(async () => {
  await once(server.listen(0, "127.0.0.1"), "listening");
  expect(await release(made)).toMatchObject({ exitCode: 0 });
});
afterAll(() => {
  server.close();
  rmSync(made, { recursive: true });
});
test.beforeEach(({ user }) => user.useTools("curl", "mkdir", "mktemp", "mv", "rm", "ln"));

test("the installer puts a working command in place, again and elsewhere, and touches nothing else", async ({
  user,
  project,
}) => {
  const elsewhere = join(user.home, "my tools");
  for (const env of [{}, { AGENTPACK_INSTALL_DIR: elsewhere }]) {
    expect(await install(user, env)).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining("is not on your PATH"),
    });
  }
  expect(listFiles(user.home).filter((file) => !file.startsWith(`.local/lib/agentpack/${version}/`))).toEqual([
    ".local/bin/agentpack",
    "my tools/agentpack",
  ]);

  project.write({ "lint/SKILL.md": skill("lint") });
  const agentpack = (...args) => start(join(elsewhere, "agentpack"), args, { cwd: project.dir, env: user.env }).done;
  expect(await agentpack("add", "./lint")).toMatchObject({ exitCode: 0 });
  await expectWorkingGateway(agentpack);
});

test("a tarball with another checksum is not installed", async ({ user }) => {
  const result = await install(user, { AGENTPACK_DOWNLOAD_URL: `${base()}/damaged` });

  expect(result).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("does not have the checksum") });
  expect(listFiles(user.home)).toEqual([]);
});

test.for([
  ["install.ps1 is missing", (at) => rmSync(at("install.ps1"))],
  [`${TARBALL} does not match checksums.txt`, (at) => appendFileSync(at(TARBALL), "!")],
  [
    "notes.md does not begin",
    (at) => writeFileSync(at("notes.md"), readFileSync(at("notes.md"), "utf8").replace(/^irm .*/m, "")),
  ],
])("validation says when %s", async ([problem, spoil], { scratch }) => {
  const copy = join(scratch, "release");
  cpSync(made, copy, { recursive: true });
  spoil((name) => join(copy, name));

  expect(await release(copy, "--check")).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(problem) });
});
