import { join } from "node:path";
import { expect } from "vitest";
import { json, link, listFiles, skill } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";

const pem = (label) => `-----BEGIN ${label}-----\n${"A".repeat(64)}\n-----END ${label}-----\n`;
const KIT = {
  ".claude-plugin/plugin.json": json({ name: "kit", version: "1.0.0", description: "A kit" }),
  "skills/lint/SKILL.md": skill("lint"),
};
const SECRETS = {
  ".env": "KEY=1",
  "skills/lint/.env.local": "KEY=1",
  "example.com.key": "",
  ".aws/credentials": "",
  ".aws/notes.md": "",
  ".npmrc": "//registry.example/:_authToken=abc",
  "tls/server.pem": pem("PRIVATE KEY"),
  "account.json": json({ private_key: pem("PRIVATE KEY") }),
  "settings.txt": link(".env"),
};
const ORDINARY = { ".env.example": "KEY=", "tls/ca.pem": pem("CERTIFICATE"), "keys.md": pem("PRIVATE KEY") };

test("secret and excluded files stay out of the root and the npm package", async ({ project, user }) => {
  user.useTools("npm");
  const bundled = "node_modules/dep";
  project.write({
    ...KIT,
    ...SECRETS,
    ...ORDINARY,
    "package.json": json({ name: "kit", dependencies: { dep: "1.0.0" }, bundledDependencies: ["dep"] }),
    [`${bundled}/package.json`]: json({ name: "dep", version: "1.0.0" }),
    [`${bundled}/.env`]: "KEY=1",
    ".agentpackignore": "drafts/\n!skills/**\n!talk.key\n",
    "drafts/idea.md": "",
    "talk.key": "Slides",
  });

  const { findings } = await project.json("build", "--target", "claude", "--npm", "dist");

  const secrets = [...Object.keys(SECRETS), `${bundled}/.env`];
  const reported = findings.filter(({ code }) => code === "BUILD_SECRET_FILE");
  expect(reported.map(({ path }) => path).sort()).toEqual(secrets.sort());
  for (const root of ["artifact", "dist"]) {
    const files = listFiles(join(project.dir, root));
    expect(files).toEqual(expect.arrayContaining([...Object.keys(ORDINARY), "talk.key"]));
    expect(files.filter((file) => [...secrets, ".agentpackignore", "drafts/idea.md"].includes(file))).toEqual([]);
  }
});

test("a secret file is not bundled either", async ({ project }) => {
  project.write({
    ...KIT,
    ".mcp.json": json({ mcpServers: { db: { command: "node", args: ["${CLAUDE_PLUGIN_ROOT}/servers/db.ts"] } } }),
    "servers/db.ts": 'import login from "../credentials.json";\nconsole.log(login);\n',
    "credentials.json": json({ password: "abc" }),
  });

  expect(await project.run("build", "--target", "claude")).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining("credentials.json: error BUILD_SECRET_FILE"),
  });
});

test("a hook cannot ship without a secret file that it names", async ({ project }) => {
  const command = ". ${CLAUDE_PLUGIN_ROOT}/hooks/defaults.env";
  const hooks = json({ hooks: { Stop: [{ hooks: [{ type: "command", command }] }] } });
  project.write({ ...KIT, "hooks/hooks.json": hooks, "hooks/defaults.env": "MODE=1" });

  expect(await project.run("build", "--target", "claude")).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining("!hooks/defaults.env"),
  });
});
