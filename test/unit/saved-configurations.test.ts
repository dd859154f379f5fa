import { expect, test } from "vitest";
import { lockWithout, refuseSecretAddresses, withoutSecrets } from "../../src/gateway/library/credentials.ts";
import { withLocalSecrets } from "../../src/gateway/library/local-values.ts";
import { parseManifest } from "../../src/model/manifest/manifest.ts";
import { describeRecord } from "../../src/pipeline/servers/describe.ts";

const server = (lines) => `[mcp.servers.db]\n${/^(url|command)/.test(lines) ? "" : 'command = "db"\n'}${lines}\n`;

test("every credential leaves a saved manifest, and only the same project's come back", async () => {
  const manifest = `# export API_KEY=SECRET1
[dependencies]
kit = { git = "https://me:SECRET2@git.example/kit.git" }

[mcp.servers.db]
command = "db"
args = ["--token", "SECRET3", "--password=SECRET4", "--port", "1"]
env = { DB_PASSWORD = "SECRET5", MODE = "debug", KEPT_TOKEN = "\${KEPT}" }
api_key = "SECRET6"
# env = { OLD_TOKEN = "SECRET0" }

[mcp.servers.web]
url = "https://web.example/mcp?api_key=SECRET7"
headers = { Authorization = "Bearer SECRET8" }
oauth = { client_id = "me", client_secret = "SECRET9" }
`;
  const saved = await withoutSecrets(manifest);
  expect(saved.text).not.toMatch(/SECRET\d/);
  expect(saved.text).toContain('"--token", "${DB_SECRET}", "--password=${DB_SECRET_2}", "--port", "1"');
  expect(saved.text).toContain('DB_PASSWORD = "${DB_PASSWORD}", MODE = "debug", KEPT_TOKEN = "${KEPT}"');

  expect(await withLocalSecrets(saved, manifest)).toEqual({ text: manifest, omitted: [] });
  const restored = await withLocalSecrets(saved, `name = "other"\n${manifest}`);
  expect([restored.text.match(/(?<=SECRET)\d/g).join(""), restored.omitted]).toEqual(["23456789", []]);

  // A project's token must not follow a server's name to another address.
  const elsewhere = await withLocalSecrets(saved, manifest.replace("web.example", "other.example"));
  expect(elsewhere.text).not.toMatch(/SECRET[789]/);
});

test.each([
  'args = ["hunter2"]',
  'args = ["-phunter2"]',
  'args = ["--login=me:hunter2"]',
  'command = "npx"\nargs = ["--licence", "hunter2", "db"]',
  'command = "db hunter2"',
  'env = { LICENCE = "hunter2" }',
  'env = { TOKEN = "${TOKEN:-hunter2}" }',
  'env = { PASSWORD = "./hunter2" }',
  'env = { DB = "pg://me:first@db/shop?x=hunter2" }',
  'url = "https://mcp.example/hunter2/mcp"',
  'url = "https://mcp.example/mcp?x=hunter2"',
  'url = "https://mcp.example/mcp"\nheaders = { X-Team = "hunter2" }',
  'url = "https://mcp.example/mcp"\nenv = { IGNORED = "hunter2" }',
  'extra = [{ note = "hunter2" }]',
  "disabled = false # was hunter2\r",
])("what is not known to be harmless is saved only once confirmed: %s", async (lines) => {
  const manifest = server(lines);
  const saved = await withoutSecrets(manifest);
  expect(saved.text).not.toContain("hunter2");
  expect((await withLocalSecrets(saved, manifest)).text).toBe(manifest);

  const confirmed = saved.uncertain.map(({ digest }) => digest);
  const kept = await withoutSecrets(manifest, confirmed);
  expect(kept.text).toContain("hunter2");
  expect(JSON.stringify([kept.text, kept.uncertain])).not.toContain("first");
  expect((await withoutSecrets(manifest.replace("hunter2", "hunter3"), confirmed)).text).not.toContain("hunter3");
});

test.each([
  'command = "npx"\nargs = ["-y", "@acme/db-server@1.2.0", "--port", "5432", "--root=./data", "${DIR}/a.json"]',
  'command = "docker"\nargs = ["run", "-i", "--rm", "-e", "GITHUB_TOKEN", "ghcr.io/acme/db:latest"]',
  'command = "node"\nargs = ["tools/db.js"]\ncwd = "."\nenv = { LOG_LEVEL = "debug", KEY = "${KEY:-}" }',
  'url = "https://mcp.example/v1/mcp?team=${TEAM}"\nheaders = { Authorization = "Bearer ${TOKEN}" }',
  "disabled = true # Too slow, for now.",
])("an ordinary server needs no confirmation: %s", async (lines) => {
  expect(await withoutSecrets(server(lines))).toMatchObject({ text: server(lines), omitted: [], uncertain: [] });
});

test("the saved lock does not quote what the manifest lost", async () => {
  const manifest = `${server('command = "npx"\nargs = ["--licence", "hunter2", "db"]')}[mcp.servers.plain]\ncommand = "db"\n`;
  const servers = [...parseManifest(manifest).servers].map(([name, rest]) => describeRecord({ name, ...rest }));
  expect(JSON.stringify(servers)).toContain("hunter2");
  expect(lockWithout({ servers }, await withoutSecrets(manifest)).servers).toEqual([servers[1]]);
});

test.each([
  ["https://git.example/a.git?private_token=abc", true],
  ["https://u:12/34ab@git.example/a.git", true],
  ["https://u:password@git.example/a.git", false],
])("a Git address is refused if more than its login may be secret: %s", (url, isRefused) => {
  const check = expect(() => refuseSecretAddresses(`[dependencies]\nkit = { git = "${url}" }\n`));

  (isRefused ? check : check.not).toThrow("may hold a credential");
});
