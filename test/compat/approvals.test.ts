import { expect } from "vitest";
import { json } from "../rig/files.ts";
import { launchStandIn } from "../rig/stand-in.ts";
import { test, upgrade } from "./rig/builds.ts";
import { addPackages, KIT } from "./rig/samples.ts";

const hooks = (command) => ({
  ".agents/hooks/hooks.json": json({ hooks: { Stop: [{ hooks: [{ type: "command", command }] }] } }),
});
const refusal = { exitCode: 1, stdout: "", stderr: expect.stringContaining("agentpack trust") };

test("what the release approved launches unasked, and nothing else does", async ({ forge, project, user }) => {
  await addPackages(forge, project);
  project.write({ ...hooks("echo one"), "own.js": "1" });
  await project.succeed("mcp", "add", "own", "--no-sync", "--command", "node", "--args", "own.js");
  await project.succeed("mcp", "add", "docs", "--no-sync", "--url", `${forge.url}/mcp`, "--header", "Key=${KEY}");
  await project.succeed("trust", "--yes");
  await launchStandIn(project, ["claude"]);

  upgrade(user);

  await launchStandIn(project, ["claude"]);
  // A warm launch reuses an earlier verdict. The release never launched Codex, so this one reads the approvals.
  const codex = await launchStandIn(project, ["codex"]);
  expect(codex.wasWarm).toBe(false);
  expect(codex.args.join(" ")).toContain("own.js");
  project.write(hooks("echo two"));
  expect(await project.run("claude")).toMatchObject(refusal);
  project.write({ ...hooks("echo one"), "own.js": "2" });
  expect(await project.run("claude")).toMatchObject(refusal);
});

test("the release's approvals can be withdrawn, earlier ones too", async ({ forge, project, user }) => {
  const { kit } = await addPackages(forge, project);
  const earlier = { "pack.lock": project.read("pack.lock") };
  kit.commit({ "hooks/guard.sh": { ...KIT["hooks/guard.sh"], content: "#!/bin/sh\n" } });
  await project.succeed("update", "--yes", "--no-sync");
  const latest = { "pack.lock": project.read("pack.lock") };

  upgrade(user);
  for (const lock of [earlier, latest]) {
    project.write(lock);
    await launchStandIn(project, ["claude"]);
  }
  await project.succeed("trust", "--revoke");

  expect(await project.run("claude")).toMatchObject(refusal);
  project.write(earlier);
  expect(await project.run("claude")).toMatchObject(refusal);
});

test("what the release never showed is not covered by its approval", async ({ forge, project, user }) => {
  const monitors = json([{ name: "watch", description: "W", command: "echo watching" }]);
  forge.repo("acme/kit").commit({ ...KIT, "monitors/monitors.json": monitors });
  await project.succeed("add", "--yes", "--no-sync", "acme/kit");

  upgrade(user);

  expect(await project.run("claude")).toMatchObject({ ...refusal, stderr: expect.stringContaining("echo watching") });
});

test("a server whose script the release did not cover is asked for once more", async ({ project, user }) => {
  project.write({ "package.json": json({ scripts: { mcp: "node own.js" } }), "own.js": "1" });
  await project.succeed(
    "mcp",
    "add",
    "own",
    "--yes",
    "--no-sync",
    "--command",
    "npm",
    "--args",
    "run",
    "--args",
    "mcp",
  );

  upgrade(user);

  expect(await project.run("claude")).toMatchObject({ ...refusal, stderr: expect.stringContaining("own.js") });
  await project.succeed("trust", "--yes");
  await launchStandIn(project, ["claude"]);
  project.write({ "own.js": "2" });
  expect(await project.run("claude")).toMatchObject(refusal);
});
