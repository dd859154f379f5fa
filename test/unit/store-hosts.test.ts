import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { expect } from "vitest";
import { proxyFor } from "../../src/base/network-settings.ts";
import { openCommit } from "../../src/pipeline/sources/commit-source.ts";
import { githubRepository, githubSite } from "../../src/pipeline/sources/github.ts";
import { releaseWorkspaces } from "../../src/pipeline/sources/workspace.ts";
import { basic, companyNetwork } from "../rig/company-network.ts";
import { writeFiles } from "../rig/files.ts";
import { FAULTS } from "../rig/forge.ts";
import { test as base, contentsOf, github, pin } from "../rig/store.ts";

const FILES = { "SKILL.md": "one\ntwo\n" };
const script = (text) => ({ content: `#!/bin/sh\n${text}\n`, mode: 0o755 });
const git = (url) => ({ type: "git", url, path: "" });

/** Adds `kit`, a repository, and `env`, in which there is a `git` without settings. */
const test = base.extend({
  kit: ({ forge }, use) => use(forge.repo("acme/kit").commit(FILES, { tag: "v1" })),
  env: ({ user }, use) => use({ ...user.env, GIT_CONFIG_NOSYSTEM: "1" }),
});

async function fetchHead(store, source) {
  const { head } = await store.refs(source, { fresh: true });
  return (await store.trees([{ module: "kit", source, commit: head }]))[0].tree;
}

test("git gives the refs and the tree that an archive does, whatever the user's settings", async ({
  forge,
  kit,
  machine,
  user,
  env,
}) => {
  kit.commit({ run: script(""), l: { target: "run" }, gone: "x", ".gitattributes": "gone export-ignore" });
  writeFiles(user.home, { ".gitconfig": "[core]\nautocrlf = true", ".config/git/attributes": "* export-ignore" });
  const store = machine.open({ ...env, GIT_DIR: "elsewhere", GIT_OBJECT_DIRECTORY: "elsewhere" });
  const source = git(`${forge.url}/acme/kit.git`);

  expect(await store.refs(source)).toEqual(await store.refs(github("acme/kit")));
  expect((await fetchHead(store, source)).contentHash).toBe((await fetchHead(store, github("acme/kit"))).contentHash);
  releaseWorkspaces();
  expect(machine.stored()).toHaveLength(1);
});

test("an old commit is found by its abbreviation, and on a host that only serves tips", async ({
  machine,
  user,
  env,
  forge,
}) => {
  const kit = forge.repo("acme/kit");
  const old = kit.commit(FILES).head;
  kit.commit({ "SKILL.md": "new" });
  writeFiles(user.home, { ".gitconfig": "[protocol]\nversion = 0" });
  const source = git("file:../forge/acme/kit.git");
  const fetch = (commit) => machine.open(env).trees([{ module: "kit", source, commit }]);

  expect(await machine.open(env).expandCommit(source, old.slice(0, 7))).toBe(old);
  expect(contentsOf((await fetch(old))[0].tree)).toEqual(FILES);
  await expect(fetch("c".repeat(40))).rejects.toMatchObject({ code: "COMMIT_NOT_FOUND" });
});

test.for([
  ["ssh://git@127.0.0.1:7999/team/kit.git", "-p 7999 git@127.0.0.1 git-upload-pack '/team/kit.git'"],
  ["work:team/kit", "work git-upload-pack 'team/kit'"],
  ["deploy@127.0.0.1:team/kit.git", "deploy@127.0.0.1 git-upload-pack 'team/kit.git'"],
])("%s reaches SSH unchanged", async ([url, call], { kit, machine, user, env }) => {
  writeFiles(user.bin, { ssh: script(`echo "$*" >> "$HOME/calls"; exec git upload-pack '${kit.dir}'`) });
  const store = machine.open({ ...env, GIT_SSH_COMMAND: join(user.bin, "ssh") });
  expect(contentsOf(await fetchHead(store, git(url)))).toEqual(FILES);
  expect(readFileSync(join(user.home, "calls"), "utf8")).toContain(call);
});

test.for([
  ["TIMEOUT", "sleep 60", "0.3"],
  ["HOST_KEY", "read answer < /dev/tty; echo Host key verification failed. >&2"],
  ["REPOSITORY_NOT_FOUND", "echo Permission denied >&2"],
  ["NETWORK", "echo Connection refused >&2"],
])("SSH fails with %s, and does not hang", async ([code, text, timeout], { machine, user, env }) => {
  writeFiles(user.bin, { ssh: script(text) });
  const store = machine.open({ ...env, GIT_SSH_COMMAND: join(user.bin, "ssh"), AGENTPACK_HTTP_TIMEOUT: timeout });
  await expect(store.refs(git("git@127.0.0.1:kit"))).rejects.toMatchObject({ code });
  expect(machine.stored()).toEqual([]);
});

test.for([
  "--upload-pack=x",
  "ext::x",
  "git://127.0.0.1/kit",
  "ssh://-oOption=x/kit",
  "ssh://git@-oOption=x/kit",
  "git@127.0.0.1:-x",
  "https://127.0.0.1/kit\nhost=x",
  "/srv/kit",
])("%j is refused before git is looked for", async (url, { machine }) => {
  await expect(machine.open().refs(git(url))).rejects.toMatchObject({ code: "INVALID_SOURCE" });
});

test("a login in a URL works, and is in no message or cached file", async ({ forge, kit: _, machine, env }) => {
  forge.login = basic("me:secret");
  const as = (login) => git(`${forge.url.replace("//", `//${login}@`)}/acme/kit.git`);
  await fetchHead(machine.open(env), as("me:secret"));
  const error = await fetchHead(machine.open(env), as("me:old-secret")).catch((thrown) => thrown);

  expect(error.code).toBe("REPOSITORY_NOT_FOUND");
  const cached = readdirSync(machine.cache, { recursive: true, withFileTypes: true }).filter((file) => file.isFile());
  const texts = cached.map((file) => readFileSync(join(file.parentPath, file.name), "utf8"));
  expect(JSON.stringify([error.message, error.details, texts])).not.toContain("secret");
});

test.for([
  ["me:se%40cr/et", "me:se@cr/et"],
  ["secret-token", "secret-token:"],
  ["secret-user", "secret-user:stored"],
])("the login %s reaches the host, and no argument list", async ([written, sent], { forge, machine, user, env }) => {
  forge.repo("acme/kit").commit(FILES);
  forge.login = basic(sent);
  const stored = ["other:wrong", "secret-user:stored"].map((login) => forge.url.replace("//", `//${login}@`));
  writeFiles(user.home, { ".gitconfig": "[credential]\nhelper = store", ".git-credentials": stored.join("\n") });
  // Git logs the arguments of every process that it is or starts.
  const trace = join(user.dir, "trace");
  const store = machine.open({ ...env, GIT_TRACE: trace });

  const tree = await fetchHead(store, git(`${forge.url.replace("//", `//${written}@`)}/acme/kit.git`));

  expect(contentsOf(tree)).toEqual(FILES);
  expect(readFileSync(trace, "utf8")).toContain("remote-http");
  expect(readFileSync(trace, "utf8")).not.toMatch(/secret|cr\/et/);
});

test("a repository that only the user's Git login can read works, and fails without", async ({
  forge,
  machine,
  user,
  env,
}) => {
  forge.repo("acme/kit").commit(FILES);
  forge.login = basic("me:pw");
  writeFiles(user.home, {
    ".gitconfig": "[credential]\nhelper = store",
    ".git-credentials": forge.url.replace("//", "//me:pw@"),
  });
  expect(contentsOf(await fetchHead(machine.open(env), github("acme/kit")))).toEqual(FILES);

  forge.login = basic("me:changed");
  await expect(fetchHead(machine.open(env), github("acme/kit"))).rejects.toThrow("is not public");
});

test("git stands in for an archive that cannot be had", async ({ forge, kit, machine, env }) => {
  forge.fail(/archive/, FAULTS.status(404));
  expect(contentsOf((await machine.open(env).trees([pin("acme/kit", kit.head)]))[0].tree)).toEqual(FILES);
});

/** The forge in GitHub's own place, for a user who is signed in to `gh`. */
function signedIn({ forge, machine, user, env }, variables = {}, isMirror = false) {
  writeFiles(user.bin, { gh: script('echo "$*" >> "$HOME/gh-calls"; echo from-gh') });
  return githubRepository(machine.context({ ...env, ...variables }), github("acme/kit"), {
    url: forge.url,
    api: isMirror ? undefined : `${forge.url}/api`,
  });
}
const ghWasAsked = (user) => existsSync(join(user.home, "gh-calls"));

test.for([
  ["first", { GITHUB_TOKEN: "first", GH_TOKEN: "second" }],
  ["second", { GITHUB_TOKEN: "", GH_TOKEN: "second" }],
  ["from-gh", {}],
])("a private repository gets the token %s", async ([token, variables], { forge, kit, machine, user, env }) => {
  forge.login = basic(`x-access-token:${token}`);
  expect(await signedIn({ forge, machine, user, env }, variables).listRefs()).toMatchObject({ head: kit.head });
  expect(forge.logins).toEqual([undefined, forge.login]);
  expect(ghWasAsked(user)).toBe(token === "from-gh");
});

test("a private archive comes from the API, with whichever token has access", async ({
  forge,
  kit,
  machine,
  user,
  env,
}) => {
  forge.login = [basic("x-access-token:second"), "Bearer second"];
  const { archives } = signedIn({ forge, machine, user, env }, { GITHUB_TOKEN: "first", GH_TOKEN: "second" });
  expect(await archives.fetch(kit.head, buffer)).not.toHaveLength(0);
  expect([forge.requests.at(-1), forge.logins.at(-1)]).toEqual([
    `/api/repos/acme/kit/tarball/${kit.head}`,
    "Bearer second",
  ]);
  expect(ghWasAsked(user)).toBe(false);
});

test("git gets the token where archives refuse it, and its absence is named", async ({
  forge,
  kit,
  machine,
  user,
  env,
}) => {
  forge.login = basic("x-access-token:token");
  function list(variables) {
    const repository = signedIn({ forge, machine, user, env }, { GH_TOKEN: "token", ...variables });
    return openCommit(machine.context({ ...env, ...variables }), repository, kit.head).use({
      forecast: "everything",
      fromClone: ({ listing }) => [...listing.entries.keys()],
    });
  }
  expect(await list()).toEqual(["SKILL.md"]);
  await expect(list({ PATH: "" })).rejects.toMatchObject({
    code: "GIT_MISSING",
    message: expect.stringContaining("can be read"),
  });
});

test("no token is asked for by a public repository or a mirror", async ({ forge, kit, machine, user, env }) => {
  const repository = signedIn({ forge, machine, user, env });
  await repository.archives.fetch(kit.head, buffer);
  await expect(repository.archives.fetch("c".repeat(40), buffer)).rejects.toThrow("has no commit");
  forge.login = basic("x-access-token:from-gh");
  await expect(signedIn({ forge, machine, user, env }, {}, true).listRefs()).rejects.toThrow("is not public");

  expect(forge.logins.filter(Boolean)).toEqual([]);
  expect(ghWasAsked(user)).toBe(false);
  expect([githubSite({}), githubSite(env)]).toEqual([
    { url: "https://github.com", api: "https://api.github.com" },
    { url: forge.url },
  ]);
});

test("a token does not follow a redirect to another site", async ({ scratch, forge, kit, machine, user, env }) => {
  const { url, ca } = await companyNetwork(scratch, forge);
  forge.fail(/refs/, FAULTS.status(404), 1);
  forge.fail(/refs/, FAULTS.redirect(`${url}/acme/kit.git/info/refs?service=git-upload-pack`), 1);
  const refs = await signedIn({ forge, machine, user, env }, { SSL_CERT_FILE: ca }).listRefs();
  expect(refs.head).toBe(kit.head);
  expect(forge.logins).toEqual([undefined, basic("x-access-token:from-gh"), undefined]);
});

test.for([
  ["github", "HTTPS_PROXY", "NODE_EXTRA_CA_CERTS"],
  ["github", "https_proxy", "GIT_SSL_CAINFO"],
  ["github", "http_proxy", "unused"],
  ["git", "HTTPS_PROXY", "NODE_EXTRA_CA_CERTS"],
  ["git", "HTTP_PROXY", "unused"],
])("a %s source honours %s and %s", async ([type, proxy, ca], { scratch, forge, kit: _, machine, env }) => {
  const network = await companyNetwork(scratch, forge);
  const url = /https/i.test(proxy) ? network.url : forge.url;
  const settings = { AGENTPACK_GITHUB_URL: url, [proxy]: network.proxy, [ca]: network.ca };
  const store = machine.open(type === "git" ? { ...env, ...settings } : settings);
  const source = type === "git" ? git(`${url}/acme/kit.git`) : github("acme/kit");
  expect(contentsOf(await fetchHead(store, source))).toEqual(FILES);
  expect(network.proxied.length).toBeGreaterThanOrEqual(2);
});

test("an unknown authority says TLS, and a proxy's refusal says proxy", async ({ scratch, forge, machine, env }) => {
  const { url, proxy } = await companyNetwork(scratch, forge);
  for (const source of [github("acme/kit"), git(`${url}/acme/kit.git`)]) {
    const ask = (more) => machine.open({ ...env, AGENTPACK_GITHUB_URL: url, ...more }).refs(source);
    await expect(ask({ HTTPS_PROXY: proxy })).rejects.toMatchObject({
      code: "TLS",
      hint: expect.stringMatching(/CA_/),
    });
    await expect(ask({ HTTPS_PROXY: proxy.replace("me:", "you:") })).rejects.toMatchObject({ code: "PROXY" });
  }
  const plain = machine.open({ ...env, AGENTPACK_GITHUB_URL: forge.url, HTTP_PROXY: proxy.replace("me:", "you:") });
  await expect(plain.refs(github("acme/kit"))).rejects.toMatchObject({ code: "PROXY" });
});

test.for([
  ["*", "git.example", true],
  ["other.example, .example", "git.example", true],
  ["*.EXAMPLE", "git.example:8443", true],
  ["it.example", "git.example", false],
  ["git.example:443", "git.example", true],
  ["git.example:8443", "git.example", false],
  ["192.0.2.0/24", "192.0.2.7", true],
  ["192.0.2.0/30", "192.0.2.7", false],
  ["::1", "[::1]", true],
  ["", "git.example", false],
])("NO_PROXY=%s exempts %s: %s", ([NO_PROXY, host, isExempt]) => {
  const proxy = proxyFor(new URL(`https://${host}`), { NO_PROXY, HTTPS_PROXY: "proxy.example:3128" });
  expect(proxy?.host).toBe(isExempt ? undefined : "proxy.example:3128");
});
