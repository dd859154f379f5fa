import fc from "fast-check";
import { expect, test } from "vitest";
import { parseFrontmatter, splitDocument, writeDocument } from "../../src/base/frontmatter.ts";

test.each([
  ["description: Use when: tests fail\ntools: [Read]", { description: "Use when: tests fail", tools: ["Read"] }],
  ["description: Fix issue #4 now", { description: "Fix issue #4 now" }],
  ['description: "Say "hi" twice"', { description: 'Say "hi" twice' }],
  ["description: One: a\n  and two\nmodel: opus", { description: "One: a and two", model: "opus" }],
  [
    "description: A: b\n<example>\nuser: hi\n</example>\ntools: Read",
    { description: "A: b <example> user: hi </example>", tools: "Read" },
  ],
  ["description: A: an <example> tag\ntools: Read", { description: "A: an <example> tag", tools: "Read" }],
  ["argument-hint: [file]", { "argument-hint": "[file]" }],
  ["argument-hint: [a] [b]", { "argument-hint": "[a] [b]" }],
  ["name: 007", { name: "007" }],
  ["globs: *.ts\nalwaysApply: false", { globs: "*.ts", alwaysApply: false }],
  ["paths:\n  - **/*.ts\n  - 'b/*'", { paths: ["**/*.ts", "b/*"] }],
  ["metadata:\n\tteam: web", { metadata: { team: "web" } }],
  ["name: a\ntools:\u00a0[Read]\n\u001b[32mmodel: b\u001b[0m", { name: "a", tools: ["Read"], model: "b" }],
  ["tools:Read", { tools: "Read" }],
  ["model: a\nmodel: b", { model: "b" }],
  ["loop: &a [*a]\nname: x", { loop: "&a [*a]", name: "x" }],
])("repairs %j", (text, fields) => {
  expect(parseFrontmatter(`${text}\n`)).toEqual({ fields, repaired: true });
});

test.each([
  ["description: |\n  One #1\n  Two: 2", { description: "One #1\nTwo: 2\n" }],
  ["name: a # note\nmetadata: {n: [1]}", { name: "a", metadata: { n: [1] } }],
  ["version: 1.10\ndate: 2026-01-02", { version: "1.10", date: "2026-01-02" }],
  ["__proto__: {x: 1}", JSON.parse('{"__proto__": {"x": 1}}')],
])("takes %j as it is", (text, fields) => {
  expect(parseFrontmatter(`${text}\n`)).toEqual({ fields, repaired: false });
});

test.each([
  ["\ufeff\r\n--- \r\na: 1\r\n---\r\nBody\r\n", { frontmatter: "a: 1\n", body: "Body\n" }],
  ["---\n---\nBody", { frontmatter: "", body: "Body" }],
  ["---\na: 1\n---", { frontmatter: "a: 1\n", body: "" }],
  ["---\nJust prose\n---\nMore", { body: "---\nJust prose\n---\nMore" }],
])("splits %j", (text, parts) => {
  expect(splitDocument(text, "a.md")).toEqual(parts);
});

test("frontmatter that is never closed is refused, not taken for the body", () => {
  expect(() => splitDocument("---\ntools: Read\nBody", "a.md")).toThrow("a.md has frontmatter with no closing");
});

const PIECES = [
  "a",
  "b: ",
  ":",
  " #",
  "\n",
  "\n  ",
  "- ",
  "---",
  "...",
  '"',
  "'",
  "[",
  "]",
  "{",
  "*a",
  "&a ",
  "!",
  "|",
  "%",
  "é",
  "\t",
  "1.0",
];
const text = fc.string({ unit: fc.constantFrom(...PIECES) });

test("what is written reads back unchanged", () => {
  const value = fc.oneof(text, fc.boolean(), fc.array(text), fc.record({ inner: text }));
  const documents = fc.record({ name: text, description: text, other: value }, { requiredKeys: [] });
  fc.assert(
    fc.property(documents, text, (fields, body) => {
      const parts = splitDocument(writeDocument({ ...fields, absent: undefined }, body), "a.md");
      expect([parseFrontmatter(parts.frontmatter ?? "").fields, parts.body]).toEqual([fields, body]);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test("no description costs the key before it", () => {
  fc.assert(
    fc.property(text, (description) => {
      expect(parseFrontmatter(`tools: Read\ndescription: ${description}\n`).fields.tools).toBe("Read");
    }),
    { seed: 1, numRuns: 1000 },
  );
});
