import { expect } from "vitest";
import { AGENTS } from "../../src/agents/registry.ts";
import { CATALOGS, corpusPackages, describeCorpus, serveCatalog } from "../rig/corpus.ts";
import { test } from "../rig/fixtures.ts";

const LISTS = {
  skills: "skill",
  commands: "command",
  agents: "subagent",
  rules: "rule",
  hooks: "hook",
  mcp: "mcp",
  lsp: "lsp",
};
const itemsOf = async (project) => (await project.json("status", "--agent", "claude")).items;

const labelOf = (item) => `${item.package} ${item.kind} ${item.name}`;

/** Skipped, though the agent has the kind and, for a hook, the event. */
function isLost({ agent, kind, outcome, notes: [reason] }) {
  if (outcome !== "skipped" || AGENTS.find(({ id }) => id === agent).lacks?.[kind]) return false;
  return !(kind === "hook" && /has no event like|takes no hooks at launch/.test(reason));
}

function inventoryOf(items, module) {
  const namesOf = (kind) =>
    items.filter((item) => item.package === module && item.kind === kind).map(({ name }) => name);
  // The inventory names each hook event once, however many handlers it has.
  return Object.fromEntries(
    Object.entries(LISTS).map(([list, kind]) => [
      list,
      (kind === "hook" ? [...new Set(namesOf(kind))] : namesOf(kind)).sort(),
    ]),
  );
}

describeCorpus("published packages", () => {
  test.for(CATALOGS)(
    "of $repo are all added, yield their inventory, and reach every agent",
    { timeout: 90_000 },
    async (catalog, { forge, project }) => {
      serveCatalog(forge, catalog);
      const packages = corpusPackages().filter((entry) => entry.catalog === catalog);
      expect(packages).not.toEqual([]);

      // Written out for every agent, the largest catalog is over 10,000 files. `status` plans them all the same.
      const flags = catalog.repo === "openai/plugins" ? ["--no-sync"] : [];

      const added = await project.succeed("add", ...flags, ...packages.map(({ module }) => module));
      const status = await project.succeed("status", "--json");

      expect(forge.downloads()).toHaveLength(1);
      const stderr = added.stderr + status.stderr;
      const report = JSON.parse(status.stdout).items.filter(({ kind }) => Object.values(LISTS).includes(kind));
      const items = report.filter(({ agent }) => agent === "claude");
      for (const { id } of AGENTS) {
        const rows = report.filter(({ agent }) => agent === id);
        expect.soft(rows.map(labelOf).sort(), id).toEqual(items.map(labelOf).sort());
        expect.soft(rows.filter(isLost), id).toEqual([]);
      }
      for (const {
        module,
        expected: { declaredInCatalog: _, ...lists },
      } of packages) {
        expect.soft(inventoryOf(items, module), module).toEqual(lists);
        expect.soft(stderr.includes(`${module}: Nothing`), module).toBe(Object.values(lists).flat().length === 0);
      }
    },
  );

  test.for(CATALOGS.filter(({ repo }) => repo !== "anthropics/skills"))(
    "of $repo are found through its catalog",
    async (catalog, { forge, project }) => {
      serveCatalog(forge, catalog);
      const names = { anthropics: ["asana", "gopls-lsp"], cursor: ["agent-compatibility"], openai: ["replayio"] }[
        catalog.repo.split("/")[0]
      ];

      await project.succeed("add", catalog.repo, "--no-sync", ...names.flatMap((name) => ["--plugin", name]));

      const items = await itemsOf(project);
      for (const name of names) {
        const { module, expected } = corpusPackages().find(
          (entry) => entry.catalog === catalog && entry.path.split("/").at(-1) === name,
        );
        expect(expected).toMatchObject(inventoryOf(items, module));
      }
    },
  );
});
