import { join } from "node:path";
import { expect, test } from "vitest";
import { parseYaml, splitDocument, writeDocument } from "../../src/base/frontmatter.ts";
import { describeWarning } from "../../src/model/diagnostic.ts";
import { readPackage } from "../../src/pipeline/read/read.ts";
import { CATALOGS, corpusPackages, describeCorpus, unpackCatalog } from "../rig/corpus.ts";
import { treeOf } from "../rig/tree.ts";

const LISTS = {
  skills: "skill",
  commands: "command",
  agents: "subagent",
  rules: "rule",
  hooks: "hook",
  mcp: "mcp",
  lsp: "lsp",
};

describeCorpus("published packages", () => {
  test.each(CATALOGS)("$repo yields its inventory", (catalog) => {
    // What only a catalog entry defines reaches the tree through the store.
    const packages = corpusPackages().filter((entry) => entry.catalog === catalog && !entry.expected.declaredInCatalog);
    expect(packages).not.toEqual([]);

    for (const { path, module, expected } of packages) {
      const { items, warnings } = readPackage(treeOf(join(unpackCatalog(catalog), path)), module);

      for (const [list, kind] of Object.entries(LISTS)) {
        const names = items.filter((item) => item.kind === kind).map((item) => item.name);
        expect((kind === "hook" ? [...new Set(names)] : names).sort(), `${list} of ${path}`).toEqual(expected[list]);
      }
      expect
        .soft(warnings.map(describeWarning), path)
        .toEqual(items.length > 0 ? [] : [expect.stringMatching(/^Nothing .* hosted connector/)]);
      for (const { fields, body } of items.filter((item) => item.fields?.description)) {
        expect(parseYaml(splitDocument(writeDocument(fields, body), path).frontmatter)).toEqual(fields);
      }
    }
  });
});
