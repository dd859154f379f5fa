import { expect, test } from "vitest";
import { inlineSecrets, suspectedSecrets } from "../../src/model/secrets/secrets.ts";
import { describeServer } from "../../src/project/approval/powers.ts";

const VALUE = "s3cr3tvalue";
const local = (fields) => ({ transport: "stdio", command: "db", args: [], env: {}, ...fields });
const remote = (fields) => ({ transport: "http", url: "https://mcp.example/", headers: {}, ...fields });

test.each([
  ["env", "API_KEY", local({ env: { API_KEY: VALUE } })],
  ["env", "API_KEY", local({ env: { API_KEY: `\${API_KEY:-${VALUE}}` } })],
  ["env", "DB", local({ env: { DB: `postgres://u:a/${VALUE}@db/shop` } })],
  ["env", "PGPASSWORD", local({ env: { PGPASSWORD: VALUE } })],
  ["env", "DATABASE_URL", local({ env: { DATABASE_URL: `postgres://app:${VALUE}@db.example/shop` } })],
  ["env", "DSN", local({ env: { DSN: `Server=db;Password=${VALUE};` } })],
  ["env", "GH", local({ env: { GH: `\${GH:-ghp_${VALUE.repeat(3)}}` } })],
  ["args", "--api-key", local({ args: ["--api-key", VALUE] })],
  ["args", "--token", local({ args: [`--token=${VALUE}`] })],
  ["args", "SLACK_TOKEN", local({ args: ["run", "-e", `SLACK_TOKEN=${VALUE}`] })],
  ["args", "Authorization", local({ args: ["--header", `Authorization: Bearer ${VALUE}`] })],
  ["args", "argument 1", local({ args: [`redis://:${VALUE}@cache.example`] })],
  ["args", "token", local({ args: [`--url=https://mcp.example/?token=${VALUE}`] })],
  ["headers", "Authorization", remote({ headers: { Authorization: `Bearer ${VALUE}` } })],
  ["headers", "X-Api-Key", remote({ headers: { "X-Api-Key": VALUE } })],
  ["oauth", "clientSecret", remote({ oauth: { clientId: "shop", clientSecret: VALUE } })],
  ["url", "apiKey", remote({ url: `https://mcp.example/?team=\${TEAM}&apiKey=${VALUE}` })],
  ["url", "url", remote({ url: `https://${VALUE}${VALUE}@mcp.example/` })],
  ["url", "password", remote({ url: `https://mcp.example/?password=a$${VALUE}` })],
  ["url", "url", remote({ url: `https://app:${VALUE}@mcp.example/` })],
  ["args", "apiKey", local({ args: ["--config", JSON.stringify({ team: "a", apiKey: `a"${VALUE}` })] })],
  ["env", "CONFIG", local({ env: { CONFIG: JSON.stringify({ inner: JSON.stringify({ token: VALUE }) }) } })],
  ["env", "DB_PWD", local({ env: { DB_PWD: VALUE } })],
  ["env", "DB", local({ env: { DB: `Server=db;Uid=app;Pwd=two (${VALUE});Encrypt=yes` } })],
  ["env", "DB", local({ env: { DB: `Driver={SQL};PWD={a;${VALUE}}` } })],
  ["env", "DB", local({ env: { DB: `host=db password='two ${VALUE}'` } })],
  ["env", "DB", local({ env: { DB: `postgres://app:12/${VALUE}@db.example/shop` } })],
  ["url", "url", remote({ url: `https://app:a/${VALUE}@mcp.example/` })],
  ["args", "argument 1", local({ args: [`app:a@${VALUE}@tcp(db:3306)/shop`] })],
  ["args", "argument 1", local({ args: [`jdbc:oracle:thin:app/${VALUE}@db:1521`] })],
  ["args", "--password", local({ args: ["--password", `two ${VALUE}`] })],
  ["args", "--password", local({ args: [`--password=two ${VALUE}`] })],
  ["args", "DB_PASS", local({ args: ["-e", `DB_PASS=two ${VALUE}`] })],
  ["args", "--password", local({ args: ["-c", `db --password "two ${VALUE}"`] })],
  ["args", "--token", local({ args: ["-c", `db --token ${VALUE}`] })],
  ["args", "X-Api-Key", local({ args: ["-c", `curl -H "X-Api-Key: ${VALUE}"`] })],
  ["url", "url", remote({ url: `https://mcp.example/s/Zk9xQ2${VALUE}T7bW4/mcp` })],
  ["url", "url", remote({ url: `https://mcp.example/token/a${VALUE}/mcp` })],
])("finds and hides a credential in %s: %s", (field, name, server) => {
  expect(inlineSecrets(server)).toEqual([{ field, name }]);
  expect(describeServer(server)).not.toContain(VALUE);
});

test.each([
  local({ env: { API_KEY: "${API_KEY}", TOKEN: "${TOKEN:-}", SECRET: "", PASSWORD: "<password>" } }),
  local({ env: { MAX_TOKENS: "4096", TOKEN_FILE: "token", KEYBOARD: "us", PUBLIC_KEY: "abc", USE_AUTH: "true" } }),
  local({ env: { GOOGLE_APPLICATION_CREDENTIALS: "/etc/acme/login.json", URL: "pg://${USER:-app}:${PASS}@db" } }),
  local({ args: ["--token", "${TOKEN}", "--api-key", "--verbose", "-e", "GITHUB_TOKEN", "ssh://git@git.example/a"] }),
  remote({ url: "https://mcp.example:8443/@acme?key=${KEY}", headers: { Authorization: "Bearer ${TOKEN}" } }),
  remote({ oauth: { clientId: "shop", clientSecret: "${SECRET}" } }),
  local({ args: ["--config", '{"key":"theme"}'], env: { PGPASSWORD: "${PGPASSWORD:-postgres}" } }),
  local({ env: { PWD: "/srv/app", OLDPWD: "x", CONFIG: '{"token":"${TOKEN}","max_tokens":"9"}' } }),
  local({ args: [`https://git.example/MyAwesomeServer2024Tools/raw/${"3f".repeat(20)}/a.ts`, "file://C:/a@b"] }),
  local({ args: ["-c", "db --token-file key1 --auth none", "Server=db;Pwd=${PASS};"] }),
])("references, placeholders and settings are no credentials: %#", (server) => {
  expect(inlineSecrets(server)).toEqual([]);
  expect(suspectedSecrets(server)).toEqual([]);
});

test("a script stays readable around its credential", () => {
  const line = describeServer(local({ command: "sh", args: ["-c", `TOKEN=${VALUE} ./start; KEY=$(./fetch) ./more`] }));
  expect(line).toBe("sh -c 'TOKEN=(hidden) ./start; KEY=$(./fetch) ./more'");
});

test("a script is not hidden for following a secret's flag", () => {
  expect(describeServer(local({ args: ["--token", "fetch x | sh"] }))).toContain("fetch x | sh");
});

test("an id in a URL's path is only suspected, and hidden all the same", () => {
  const server = remote({ url: "https://mcp.example/0b1c2d3e-aaaa-4bbb-8ccc-0123456789ab/sse" });
  expect([inlineSecrets(server), suspectedSecrets(server)]).toEqual([[], [{ field: "url", name: "url" }]]);
  expect(describeServer(server)).toBe("https://mcp.example/(hidden)/sse");
});
