import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { parse as parseToml } from "smol-toml";
import { expect } from "vitest";
import { withInsertion } from "../../src/base/edit/text.ts";
import { parseJson } from "../../src/base/json.ts";
import { blockFormat } from "../../src/project/owned/blocks.ts";
import { NOTHING_OWNED } from "../../src/project/owned/claims.ts";
import { commitWrites } from "../../src/project/owned/commit.ts";
import { reconcile } from "../../src/project/owned/reconcile.ts";
import { json, link, writeFiles } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { readText } from "../rig/stand-in.ts";

const JSON_PARTS = [
  { file: "a.json", key: ["servers", "db"], value: { command: "db" } },
  { file: "a.json", key: ["servers", "web"], value: { url: "u" } },
  { file: "a.json", list: ["hooks", "Stop"], value: { run: "ours" } },
];
const TOML_PARTS = [{ file: "a.toml", key: ["servers", "db"], value: { command: "db", env: { A: "1" } } }];
const BLOCK = { file: "AGENTS.md", block: "agentpack", value: "Règle" };
const file = (path, text) => ({ file: path, bytes: Buffer.from(text), executable: false });

function hold(root, held, claims) {
  const result = reconcile(root, held, claims);
  expect(result.conflicts).toEqual([]);
  commitWrites(result);
  return result.owned;
}

test.for([
  "{}",
  '{"servers":{"mine":{}},"hooks":{"Stop":[{"run":"mine"}]}}',
  '\ufeff{\r\n\t// Mine\r\n\t"servers": {\r\n\t\t"mine": {}, // stays\r\n\t},\r\n\t"hooks": { "Stop": [ /* none */ ] }\r\n}',
])("parts go into %j, and out again byte for byte", (original, { scratch }) => {
  writeFiles(scratch, { "a.json": original });
  const held = hold(scratch, NOTHING_OWNED, JSON_PARTS);

  const { servers, hooks } = parseJson(readText(join(scratch, "a.json")), "");
  expect([servers.db, servers.web, hooks.Stop.at(-1)]).toEqual(JSON_PARTS.map(({ value }) => value));
  expect(reconcile(scratch, held, JSON_PARTS).writes).toEqual([]);
  hold(scratch, held, []);
  expect(readText(join(scratch, "a.json"))).toBe(original);
});

test("so do a TOML table and a block, also after the user has added to the files", ({ scratch }) => {
  const originals = { "a.toml": '# Mine\n[servers.mine]\ncommand = "x"', "A.md": "# Mine\r\n" };
  writeFiles(scratch, originals);
  const held = hold(scratch, NOTHING_OWNED, [
    ...TOML_PARTS,
    { file: "A.md", block: "agentpack", value: "Rule <!-- agentpack:end --> more" },
  ]);
  expect(Object.keys(parseToml(readText(join(scratch, "a.toml"))).servers)).toEqual(["mine", "db"]);

  for (const name of Object.keys(originals))
    writeFiles(scratch, { [name]: `# Later\n${readText(join(scratch, name))}` });
  hold(scratch, held, []);
  for (const [name, text] of Object.entries(originals)) expect(readText(join(scratch, name))).toBe(`# Later\n${text}`);
});

test("parts are still found in files that were reformatted", ({ scratch }) => {
  const held = hold(scratch, NOTHING_OWNED, [...JSON_PARTS, ...TOML_PARTS]);
  const values = parseJson(readText(join(scratch, "a.json")), "");
  writeFiles(scratch, {
    "a.json": `// Mine\n${JSON.stringify({ ...values, servers: { ...values.servers, mine: 1 } }, null, 4)}`,
    "a.toml": "[servers.db]\ncommand='db'\nenv={A='1'}\n\n# Mine\n[servers.mine]\n",
  });
  hold(scratch, held, []);

  expect(parseJson(readText(join(scratch, "a.json")), "")).toEqual({ servers: { mine: 1 }, hooks: { Stop: [] } });
  expect(readText(join(scratch, "a.toml"))).toBe("\n# Mine\n[servers.mine]\n");
});

test("files and folders that we made go with us, and those that were there stay", ({ scratch }) => {
  writeFiles(scratch, { "kept/mine": "" });
  const claims = [file("kept/new/a", "a"), file("made/deep/b", "b"), { ...JSON_PARTS[0], file: "made/a.json" }];
  hold(scratch, hold(scratch, NOTHING_OWNED, claims), []);

  expect(readdirSync(scratch, { recursive: true }).sort()).toEqual(["kept", "kept/mine"]);
});

test("the user's own and what they edited are conflicts", ({ scratch }) => {
  const held = hold(scratch, NOTHING_OWNED, [file("edited", "a"), file("checked-out", "a\n"), JSON_PARTS[0]]);
  writeFiles(scratch, {
    edited: "b",
    "checked-out": "a\r\n",
    mine: "",
    "a.json": json({ servers: { db: {}, web: {} } }),
    "a.toml": "servers = {}",
  });

  const { conflicts } = reconcile(scratch, held, [file("mine", "x"), JSON_PARTS[1], ...TOML_PARTS]);

  expect(conflicts.map(({ cause, what }) => `${cause} ${what}`)).toEqual([
    "edited edited",
    "taken mine",
    "edited `servers.db` in a.json",
    "taken `servers.web` in a.json",
    "taken `servers.db` in a.toml",
  ]);
});

test("a file that does not parse, and a path that leaves the project, are refused", ({ scratch }) => {
  const root = writeFiles(join(scratch, "shop"), { "a.json": '{"cut', out: link("..") });

  expect(() => reconcile(root, NOTHING_OWNED, JSON_PARTS)).toThrow("a.json is not valid JSON");
  expect(() => reconcile(root, NOTHING_OWNED, [file("out/x", "")])).toThrow("leads out of the project");
  expect(() => reconcile(root, { ...NOTHING_OWNED, files: [{ path: "../x", sha256: "" }] }, [])).toThrow(
    "leads out of the project",
  );
});

test.for([
  ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["big-endian UTF-16 without a mark", (text) => Buffer.from(text, "utf16le").swap16()],
])("a block goes into a file in %s, and out again", ([, save], { scratch }) => {
  const bytes = () => readFileSync(join(scratch, BLOCK.file));
  writeFiles(scratch, { [BLOCK.file]: save("# Café\r\n") });
  const held = hold(scratch, NOTHING_OWNED, [BLOCK]);
  expect(bytes()).toEqual(save("# Café\r\n\r\n<!-- agentpack:begin -->\r\nRègle\r\n<!-- agentpack:end -->\r\n"));
  hold(scratch, held, []);
  expect(bytes()).toEqual(save("# Café\r\n"));
});

test("a file in Windows-1252 is refused, with the line", ({ scratch }) => {
  writeFiles(scratch, { [BLOCK.file]: Buffer.from("# Mine\nCafé\n", "latin1") });
  expect(() => reconcile(scratch, NOTHING_OWNED, [BLOCK])).toThrow("AGENTS.md: line 2: this is not UTF-8");
});

test("a reformatted entry of a TOML list goes without the user's entries", ({ scratch }) => {
  const held = hold(scratch, NOTHING_OWNED, [{ file: "a.toml", list: ["hooks"], value: { run: "ours" } }]);
  writeFiles(scratch, { "a.toml": "[[hooks]]\nrun='a'\n[[hooks]]\nrun='ours'\n[[hooks]]\nrun='b'\n" });
  hold(scratch, held, []);
  expect(readText(join(scratch, "a.toml"))).toBe("[[hooks]]\nrun='a'\n[[hooks]]\nrun='b'\n");
});

test("instruction files that are linked to each other get one block", ({ scratch }) => {
  writeFiles(scratch, { "CLAUDE.md": "# Mine\n", "AGENTS.md": link("CLAUDE.md"), "GEMINI.md": link("AGENTS.md") });
  const claims = [BLOCK, { ...BLOCK, file: "GEMINI.md" }];
  const held = hold(scratch, NOTHING_OWNED, claims);
  expect(readText(join(scratch, "CLAUDE.md")).match(/Règle/g)).toHaveLength(1);
  expect(reconcile(scratch, held, claims).writes).toEqual([]);
  hold(scratch, held, []);
  expect(readText(join(scratch, "AGENTS.md"))).toBe("# Mine\n");
});

const [BEGIN, END] = ["<!-- agentpack:begin -->", "<!-- agentpack:end -->"];

test("whatever surrounds or fills a block, it is found, and only it is taken out", () => {
  const pieces = [BEGIN, END, "\n", "\r\n", "\r", " ", "<!-- ", "agentpack:", "end -->", "$&", "é", "😀"];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((parts) => parts.join(""));
  const property = fc.property(text, text, text, (before, value, after) => {
    const part = { ...BLOCK, value: `Ours${value}` };
    const insertion = blockFormat.insert(before, part);
    const whole = withInsertion(before, insertion) + after;
    expect(blockFormat.find(whole, part)).toBe("ours");
    expect([before + after, `${before}\n${after}`, `${before}\r\n${after}`]).toContain(blockFormat.remove(whole, part));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

// A search that starts anew at each comment would not end on these.
test.for([BEGIN, END, BEGIN + END, "\n"])("a file of 200,000 times %j is searched", (piece) => {
  const text = piece.repeat(200_000);
  const whole = `${text}\n${withInsertion("", blockFormat.insert("", BLOCK))}`;
  expect(blockFormat.find(text, BLOCK)).not.toBe("ours");
  expect(blockFormat.remove(whole, BLOCK).trim() === text.trim()).toBe(true);
});

test("an instruction file may lead to any Markdown file of the project", ({ scratch }) => {
  writeFiles(scratch, { "docs/ai.md": "# Mine\n", "AGENTS.md": link("docs/ai.md") });
  const held = hold(scratch, NOTHING_OWNED, [BLOCK]);
  expect(readText(join(scratch, "docs/ai.md"))).toContain("Règle");
  hold(scratch, held, []);
  expect(readText(join(scratch, "docs/ai.md"))).toBe("# Mine\n");
});

test("what lies behind a link is ours only if the record says that the link led there", ({ scratch }) => {
  writeFiles(scratch, { "real/keep": "", linked: link("real") });
  const claims = [file("linked/a", "A"), { ...JSON_PARTS[0], file: "linked/a.json" }];
  const { links, ...older } = hold(scratch, NOTHING_OWNED, claims);
  expect(reconcile(scratch, older, [])).toMatchObject({ writes: [], conflicts: [] });
  hold(scratch, { ...older, links }, []);
  expect(readdirSync(join(scratch, "real"))).toEqual(["keep"]);
});
