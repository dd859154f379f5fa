import fc from "fast-check";
import { expect, test } from "vitest";
import { parseConstraint } from "../../src/model/manifest/constraint.ts";
import { githubModuleId } from "../../src/model/sources/github.ts";
import { findRevision, fits } from "../../src/pipeline/resolve/refs.ts";
import { parseSpec } from "../../src/pipeline/resolve/spec.ts";

const github = (path, ref) => ({ type: "github", source: { owner: "acme", repo: "kit", path }, ref });
const COMMIT = "abcdef0".padEnd(40, "1");

test.for([
  ["Acme/Kit", github("")],
  [" github.com/acme/kit/Plugins/a/ ", github("Plugins/a")],
  ["acme/kit/@scope/a@release/2", github("@scope/a", "release/2")],
  ["https://www.github.com/acme/kit.git", github("")],
  ["https://github.com/acme/kit/?tab=readme#top", github("")],
  ["https://github.com/acme/kit/blob/main/a%20b/SKILL.md#L3", { type: "blob", segments: ["main", "a b", "SKILL.md"] }],
  ["git@git.example:team/kit.git", { type: "git" }],
  ["https://me:secret@git.example/kit", { type: "git", url: "https://git.example/kit" }],
  ["../acme/kit@2", { type: "path", path: "../acme/kit@2" }],
  ["kit", { type: "name" }],
])("the spec %s", ([text, spec]) => {
  expect(parseSpec(text)).toMatchObject(spec);
});

test.for([
  "",
  "acme/",
  "acme/kit@",
  "acme/kit/../other",
  "gitlab.example/acme/kit",
  "https://github.com/acme",
  "https://github.com/acme/kit/issues/1",
  "https://github.com/acme/kit/tree/main/%2e%2e/x",
  "https://github.com/acme/kit/tree/%zz",
])("'%s' is no spec", (text) => {
  expect(() => parseSpec(text)).toThrow("does not name a package");
});

test("a module id reads as the source that it was made from", () => {
  const tail = fc.string({ unit: fc.constantFrom("/", "/", "a", "B", ".", "@", "#", " ", ".git") });
  const property = fc.property(tail, (text) => {
    let spec: ReturnType<typeof parseSpec>;
    try {
      spec = parseSpec(`acme/k${text}`);
    } catch (error) {
      expect(error.code).toBe("USAGE");
      return;
    }
    const id = githubModuleId(spec.source);
    expect(githubModuleId(parseSpec(`${id}@main`).source)).toBe(id);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test.for([
  ["HEAD", "", true],
  ["main", "", false],
  ["main", "next", false],
  ["v1.4.0", "1.2", true],
  ["v2.0.0", "1.2", false],
  [COMMIT, "main", true],
  [COMMIT, "1234567", false],
  ["main", "abcdef0", true],
  ["main", COMMIT, true],
  [COMMIT, "2".repeat(40), false],
])("a pin made from %s fits '%s': %s", ([ref, constraint, expected]) => {
  expect(fits({ ref, commit: COMMIT }, parseConstraint(constraint))).toBe(expected);
});

test.for([
  ["1.2.0", "v1.10.0"],
  ["=1.2.0", "1.2.0"],
  [">=1, <1.10", "v1.9.0"],
  ["*", "v1.10.0"],
  ["^2.0.0-rc.1", "v2.0.0-rc.2"],
])("the range %s takes %s", async ([range, ref]) => {
  const tags = new Map(["1.2.0", "v1.10.0", "v1.9.0", "v2.0.0-rc.2", "v3", "latest"].map((tag) => [tag, COMMIT]));
  const store = { refs: async () => ({ tags, branches: new Map() }) };
  expect(await findRevision(store, {}, parseConstraint(range), { fresh: true })).toEqual({ ref, commit: COMMIT });
});
