import { join } from "node:path";
import { expect } from "vitest";
import { registryFor } from "../../src/pipeline/npm/registry.ts";
import { writeFiles } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";

const OWN = `registry=https://npm.acme.example/all/
//npm.acme.example/all/:_authToken=\${TOKEN}
@team:registry=https://team.example
//team.example/:username=me
//team.example/:_password=cHc=
https-proxy=http://proxy.acme.example:3128`;
const ACME = { url: "https://npm.acme.example/all", headers: { authorization: "Bearer secret" } };

/** It reads files only: there is no npm on PATH, and no request is made. */
function ask(scratch, { name = "srv", npmrc = "", serverEnv }) {
  writeFiles(scratch, { ".npmrc": OWN, "shop/.npmrc": npmrc, "shop/agentpack.toml": "" });
  const context = { cwd: join(scratch, "shop"), env: { HOME: scratch, TOKEN: "secret" }, reporter: { warn() {} } };
  return registryFor(context, name, serverEnv);
}

test.for([
  ["the user's registry", {}, ACME],
  ["a scope", { name: "@team/srv" }, { url: "https://team.example", headers: { authorization: "Basic bWU6cHc=" } }],
  [
    "another path of the same host",
    { serverEnv: { NPM_CONFIG_REGISTRY: "https://npm.acme.example/allies" } },
    { url: "https://npm.acme.example/allies", headers: {} },
  ],
  [
    "a project that asks for a variable and a proxy",
    { npmrc: "registry=https://other.example\n//other.example/:_authToken=${TOKEN}\nhttps-proxy=http://other.example" },
    { url: "https://other.example", headers: {} },
  ],
  ["a project with a variable in the address", { npmrc: "registry=https://other.example/${TOKEN}" }, ACME],
])("the address and login for %s", async ([, given, expected], { scratch }) => {
  const { url, headers, headersFor, env } = await ask(scratch, given);
  expect({ url, headers }).toEqual(expected);
  expect(headersFor("https://files.example/all/srv.tgz")).toEqual({});
  expect(env.https_proxy).toBe("http://proxy.acme.example:3128");
});

test.for([
  ["https://other.example/${TOKEN}", "variable inside"],
  ["http://npm.acme.example/all", "without TLS"],
])("a server may not name %s", async ([npm_config_registry, problem], { scratch }) => {
  await expect(ask(scratch, { serverEnv: { npm_config_registry } })).rejects.toThrow(problem);
});
