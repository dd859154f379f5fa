import { readdirSync } from "node:fs";
import { join } from "node:path";
import { parse as parseToml } from "smol-toml";
import { expect } from "vitest";
import { parseJson } from "../../src/base/json.ts";
import { NOTHING_HELD } from "../../src/owned/claims.ts";
import { commitWrites } from "../../src/owned/commit.ts";
import { reconcile } from "../../src/owned/reconcile.ts";
import { json, link, writeFiles } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { readText } from "../rig/stand-in.ts";

const JSON_PARTS = [
  { file: "a.json", key: ["servers", "db"], value: { command: "db" } },
  { file: "a.json", key: ["servers", "web"], value: { url: "u" } },
  { file: "a.json", list: ["hooks", "Stop"], value: { run: "ours" } },
];
const TOML_PARTS = [{ file: "a.toml", key: ["servers", "db"], value: { command: "db", env: { A: "1" } } }];
const file = (path, text) => ({ file: path, bytes: Buffer.from(text), executable: false });

function hold(root, held, claims) {
  const result = reconcile(root, held, claims);
  expect(result.conflicts).toEqual([]);
  commitWrites(result);
  return result.holdings;
}

test.for([
  "{}",
  '{"servers":{"mine":{}},"hooks":{"Stop":[{"run":"mine"}]}}',
  '\ufeff{\r\n\t// Mine\r\n\t"servers": {\r\n\t\t"mine": {}, // stays\r\n\t},\r\n\t"hooks": { "Stop": [ /* none */ ] }\r\n}',
])("parts go into %j, and out again byte for byte", (original, { scratch }) => {
  writeFiles(scratch, { "a.json": original });
  const held = hold(scratch, NOTHING_HELD, JSON_PARTS);

  const { servers, hooks } = parseJson(readText(join(scratch, "a.json")), "");
  expect([servers.db, servers.web, hooks.Stop.at(-1)]).toEqual(JSON_PARTS.map(({ value }) => value));
  expect(reconcile(scratch, held, JSON_PARTS).writes).toEqual([]);
  hold(scratch, held, []);
  expect(readText(join(scratch, "a.json"))).toBe(original);
});

test("so do a TOML table and a block, also after the user has added to the files", ({ scratch }) => {
  const originals = { "a.toml": '# Mine\n[servers.mine]\ncommand = "x"', "A.md": "# Mine\r\n" };
  writeFiles(scratch, originals);
  const held = hold(scratch, NOTHING_HELD, [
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
  const held = hold(scratch, NOTHING_HELD, [...JSON_PARTS, ...TOML_PARTS]);
  const values = parseJson(readText(join(scratch, "a.json")), "");
  writeFiles(scratch, {
    "a.json": `// Mine\n${JSON.stringify({ ...values, servers: { ...values.servers, mine: 1 } }, null, 4)}`,
    "a.toml": "[servers.db]\ncommand='db'\nenv={A='1'}\n\n# Mine\n[servers.mine]\n",
  });
  hold(scratch, held, []);

  expect(parseJson(readText(join(scratch, "a.json")), "")).toEqual({ servers: { mine: 1 }, hooks: { Stop: [] } });
  expect(readText(join(scratch, "a.toml"))).toBe("# Mine\n[servers.mine]\n");
});

test("files and folders that we made go with us, and those that were there stay", ({ scratch }) => {
  writeFiles(scratch, { "kept/mine": "" });
  const claims = [file("kept/new/a", "a"), file("made/deep/b", "b"), { ...JSON_PARTS[0], file: "made/a.json" }];
  hold(scratch, hold(scratch, NOTHING_HELD, claims), []);

  expect(readdirSync(scratch, { recursive: true }).sort()).toEqual(["kept", "kept/mine"]);
});

test("the user's own and what they edited are conflicts", ({ scratch }) => {
  const held = hold(scratch, NOTHING_HELD, [file("edited", "a"), file("checked-out", "a\n"), JSON_PARTS[0]]);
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

  expect(() => reconcile(root, NOTHING_HELD, JSON_PARTS)).toThrow("a.json is not valid JSON");
  expect(() => reconcile(root, NOTHING_HELD, [file("out/x", "")])).toThrow("leads out of the project");
  expect(() => reconcile(root, { ...NOTHING_HELD, files: [{ path: "../x", sha256: "" }] }, [])).toThrow(
    "leads out of the project",
  );
});
