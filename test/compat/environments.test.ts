import { join } from "node:path";
import { expect } from "vitest";
import { test, upgrade } from "./rig/builds.ts";
import { addPackages, contract, snapshot } from "./rig/samples.ts";

/** The lines of `env status` or `env list`, which are for scripts. */
async function table(project, command) {
  const { stdout } = await project.succeed("env", command);
  return Object.fromEntries(
    stdout
      .trim()
      .split("\n")
      .map((line) => line.split("\t")),
  );
}

test("the release's bundle imports byte for byte, and restores", async ({ forge, project, newUser, scratch }) => {
  await addPackages(forge, project);
  project.write({ "contract.json": contract("lint") });
  const bundle = join(scratch, "team.bundle");
  await project.succeed("env", "export", bundle);

  const checkout = upgrade(newUser("teammate")).project();
  await checkout.succeed("env", "import", bundle);
  await checkout.succeed("env", "restore", "--env", "team");

  expect(snapshot((await table(checkout, "list")).team)).toMatchObject(snapshot(project.dir));
});

test("a checkout stays bound to its environment, offline, until it is unbound", async ({ forge, project, user }) => {
  await project.succeed("env", "init", "team");
  await project.succeed("env", "use", "team");
  await addPackages(forge, project);
  await project.succeed("sync");
  const [status, list] = [await table(project, "status"), await table(project, "list")];
  expect(status).toMatchObject({ environment: "team", definition_root: list.team });

  await forge.close();
  upgrade(user);

  expect(await table(project, "status")).toMatchObject(status);
  expect(await table(project, "list")).toEqual(list);
  // From another folder, only the release's records in the home say that these packages are in use.
  await user.project("elsewhere").succeed("gc");
  expect((await project.succeed("codex")).stdout).toContain("Use tabs.");
  expect(snapshot(project.dir)).toEqual({});
  await project.succeed("env", "unuse");
  expect(await table(project, "status")).not.toHaveProperty("environment");
});
