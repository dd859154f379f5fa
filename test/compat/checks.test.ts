import { expect } from "vitest";
import { json } from "../rig/files.ts";
import { test, upgrade } from "./rig/builds.ts";
import { addPackages, contract, installProbedClaude } from "./rig/samples.ts";

test("a contract gets the release's verdicts", async ({ forge, project, user }) => {
  await addPackages(forge, project);
  const lint = { category: "skill", name: "lint" };
  const requirements = [
    ...JSON.parse(contract("lint")).requirements,
    { id: "unmet", predicate: "absent", selector: { category: "command", name: "ship" } },
    { id: "allowed", predicate: "present", selector: { category: "skill", name: "missing" } },
    { id: "module", predicate: "equals", selector: { ...lint, property: "module" }, expected: "github.com/acme/kit" },
    { id: "source", predicate: "source_allowed", selector: { ...lint, property: "winner" }, expected: ["plugin"] },
    { id: "seen", predicate: "present", selector: lint, minimum_evidence: "observed" },
  ];
  const allowances = [{ requirement_id: "allowed", rationale: "Not written yet" }];
  project.write({ "contract.json": json({ schema_version: 1, requirements, allowances }) });
  async function verdicts() {
    const { exitCode, stdout, stderr } = await project.run("preflight", "--agent", "claude", "--json");
    expect(stdout, stderr).not.toBe("");
    return { exitCode, results: JSON.parse(stdout).contract_results.map(({ id, result, code }) => [id, result, code]) };
  }
  const before = await verdicts();
  expect(new Set(before.results.map(([, result]) => result))).toEqual(new Set(["satisfied", "violated", "unknown"]));

  upgrade(user);

  expect(await verdicts()).toEqual(before);
});

test("the release's probe receipt is found and read", async ({ forge, project, user }) => {
  await addPackages(forge, project);
  installProbedClaude(user);
  await project.succeed("probe", "--agent", "claude");
  const { exported_at, ...summary } = await project.json("support", "export", "latest", "--output", "../before.json");

  upgrade(user);

  expect(await project.json("support", "export", "latest", "--output", "../after.json")).toMatchObject(summary);
  // Another version or other staged content makes a receipt stale by design. It must not be missing or malformed.
  const { findings } = JSON.parse(
    (await project.run("preflight", "--agent=claude", "--receipt=latest", "--json")).stdout,
  );
  expect(findings.filter(({ code, severity }) => severity === "error" || code === "RECEIPT_MISSING")).toEqual([]);
});
