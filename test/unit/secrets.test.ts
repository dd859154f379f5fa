import { expect, test } from "vitest";
import { inlineSecrets } from "../../src/model/secrets.ts";
import { describeServer } from "../../src/trust/powers.ts";

const VALUE = "s3cr3tvalue";
const local = (fields) => ({ transport: "stdio", command: "db", args: [], env: {}, ...fields });
const remote = (fields) => ({ transport: "http", url: "https://mcp.example/", headers: {}, ...fields });

test.each([
  ["env", "API_KEY", local({ env: { API_KEY: VALUE } })],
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
])("references, placeholders and settings are no credentials: %#", (server) => {
  expect(inlineSecrets(server)).toEqual([]);
});

test("a script stays readable around its credential", () => {
  const line = describeServer(local({ command: "sh", args: ["-c", `TOKEN=${VALUE} ./start; KEY=$(./fetch) ./more`] }));
  expect(line).toBe("sh -c 'TOKEN=(hidden) ./start; KEY=$(./fetch) ./more'");
});
