import { execFileSync, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";

const GIT_ENV = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1", GIT_CONFIG_GLOBAL: "/dev/null" };
const AUTHOR = "Acme <dev@acme.example> 1700000000 +0000";

/** GitHub on loopback: Git's own smart HTTP, `git archive` tarballs at GitHub's paths, and Git LFS. */
export async function startForge(dir) {
  const repos = new Map();
  const published = new Map();
  const faults = [];
  const lfsObjects = new Map();
  const server = createServer((request, response) => {
    forge.requests.push(request.url);
    forge.logins.push(request.headers.authorization);
    if (forge.login && ![forge.login].flat().includes(request.headers.authorization)) {
      return send(response, { status: 401, headers: { "www-authenticate": 'Basic realm="forge"' } });
    }
    const fault = faults.find(({ pattern, times }) => times > 0 && request.url.match(pattern));
    if (fault) fault.times--;
    answer(request).then(
      (reply) => {
        forge.bytesSent += reply.body?.length ?? 0;
        (fault?.send ?? send)(response, reply);
      },
      (error) => send(response, { status: 500, body: String(error) }),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const forge = {
    url: `http://127.0.0.1:${server.address().port}`,
    /** The path of every request so far. */
    requests: [],
    /** The `Authorization` header of every request so far. */
    logins: [],
    /** When set, the `Authorization` header that is let in, or a list of them. */
    login: undefined,
    /** Whether Git may fetch a part of a commit. */
    allowsFilters: false,
    bytesSent: 0,
    /** Stores `content` in Git LFS, and gives the pointer to commit. */
    lfs(content) {
      const id = createHash("sha256").update(content).digest("hex");
      lfsObjects.set(id, content);
      return `version https://git-lfs.github.com/spec/v1\noid sha256:${id}\nsize ${content.length}\n`;
    },
    downloads: () => forge.requests.filter((path) => path.endsWith(".tar.gz")),
    repo(slug) {
      const key = slug.toLowerCase();
      if (!repos.has(key)) repos.set(key, createRepo(join(dir, `${key}.git`)));
      return repos.get(key);
    },
    /** Serves a ready-made `.tar.gz` as the head of `main`, under any commit id. */
    publish: (slug, { commit, archive }) => published.set(slug.toLowerCase(), { commit, archive }),
    /** Lets one of `FAULTS` answer the next `times` requests whose path matches. */
    fail: (pattern, send, times = Number.POSITIVE_INFINITY) => faults.push({ pattern, send, times }),
    async close() {
      if (!server.listening) return;
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };

  async function answer(request) {
    if (request.url.startsWith("/lfs/")) return { body: lfsObjects.get(request.url.slice("/lfs/".length)) };
    if (request.url.endsWith("/info/lfs/objects/batch")) return answerLfs(JSON.parse(await buffer(request)));
    const url = request.url.replace(/^\/api\/repos(\/.*)\/tarball\/(\w+)$/, "$1/archive/$2.tar.gz");
    const [, name = "", rest] = /^\/([^/]+\/[^/]+?)(?:\.git)?(\/.*)$/.exec(url) ?? [];
    const slug = name.toLowerCase();
    const revision = /^\/archive\/(\w+)\.tar\.gz$/.exec(rest)?.[1];
    if (published.has(slug)) return answerPublished(published.get(slug), revision);
    // GitHub does not tell a missing repository from a private one.
    if (!repos.has(slug)) return { status: revision ? 404 : 401 };
    if (revision) return gitArchive(repos.get(slug).dir, revision);
    return gitBackend(dir, `/${slug}.git${rest}`, request, forge.allowsFilters);
  }

  function answerLfs({ objects }) {
    const answerFor = ({ oid }) =>
      lfsObjects.has(oid)
        ? { actions: { download: { href: `${forge.url}/lfs/${oid}` } } }
        : { error: { code: 404, message: "Object not found" } };
    return {
      headers: { "content-type": "application/vnd.git-lfs+json" },
      body: JSON.stringify({ objects: objects.map((object) => ({ ...object, ...answerFor(object) })) }),
    };
  }

  return forge;
}

/** Ways to spoil an answer, for `forge.fail`. */
export const FAULTS = {
  status: (status, headers) => (response) => send(response, { status, headers }),
  redirect: (location) => FAULTS.status(302, { location }),
  body: (change) => (response, reply) => send(response, { ...reply, body: change(reply.body) }),
  reset: (response) => response.destroy(),
  silence: () => {},
  /** Half of the body, then nothing. */
  stall(response, { headers, body }, then) {
    response.writeHead(200, { ...headers, "content-length": body.length });
    response.write(body.subarray(0, body.length >> 1), then);
  },
  /** Half of the body, then the connection drops. */
  cut: (response, reply) => FAULTS.stall(response, reply, () => response.destroy()),
};

function send(response, { status = 200, headers, body }) {
  response.writeHead(status, headers).end(body);
}

function createRepo(dir) {
  for (const folder of ["objects", "refs"]) mkdirSync(join(dir, folder), { recursive: true });
  writeFileSync(join(dir, "HEAD"), "ref: refs/heads/main\n");
  const tips = new Map();
  const repo = {
    dir,
    /** The id of the last commit made, on whichever branch. */
    head: undefined,
    /** Changes `files` (as for `writeFiles`; `null` deletes; `{ commit }` is a submodule). A new branch starts at `main`. Tags are annotated. */
    commit(files, { branch = "main", tag } = {}) {
      const parent = tips.get(branch) ?? tips.get("main");
      const script = [
        `commit refs/heads/${branch}\nmark :1\ncommitter ${AUTHOR}\n`,
        ...data(`Change ${branch}`),
        parent ? `from ${parent}\n` : "",
        ...Object.entries(files).flatMap(([path, file]) => change(JSON.stringify(path), file)),
        ...(tag ? [`tag ${tag}\nfrom :1\ntagger ${AUTHOR}\n`, ...data(tag)] : []),
        "get-mark :1\n",
      ];
      const input = Buffer.concat(script.map((part) => Buffer.from(part)));
      const args = ["--git-dir", dir, "-c", "core.fsync=none", "fast-import", "--quiet", "--force"];
      repo.head = execFileSync("git", args, { input, env: GIT_ENV, encoding: "utf8" }).trim();
      tips.set(branch, repo.head);
      return repo;
    },
  };
  return repo;
}

function change(path, file) {
  if (file === null) return [`D ${path}\n`];
  if (file.commit) return [`M 160000 ${file.commit} ${path}\n`];
  const mode = file.target ? "120000" : file.mode & 0o100 ? "100755" : "100644";
  return [`M ${mode} inline ${path}\n`, ...data(file.target ?? file.content ?? file)];
}

const data = (content) => [`data ${Buffer.byteLength(content)}\n`, content, "\n"];

async function gitArchive(dir, revision) {
  const body = await git(["--git-dir", dir, "archive", "--format=tar.gz", `--prefix=repo-${revision}/`, revision]);
  return body ? { body } : { status: 404 };
}

async function gitBackend(root, url, request, allowsFilters) {
  const [path, query = ""] = url.split("?");
  const output = await git(["http-backend"], await buffer(request), {
    GIT_CONFIG_PARAMETERS: `'uploadpack.allowFilter=${allowsFilters}'`,
    GIT_PROJECT_ROOT: root,
    GIT_HTTP_EXPORT_ALL: "1",
    GIT_PROTOCOL: request.headers["git-protocol"],
    REQUEST_METHOD: request.method,
    PATH_INFO: path,
    QUERY_STRING: query,
    CONTENT_TYPE: request.headers["content-type"],
    HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
  });
  const end = output.indexOf("\r\n\r\n");
  const lines = output.subarray(0, end).toString().split("\r\n");
  const { Status = "200", ...headers } = Object.fromEntries(lines.map((line) => line.split(": ")));
  return { status: Number.parseInt(Status, 10), headers, body: output.subarray(end + 4) };
}

/** Git's output, or `undefined` if it failed. */
async function git(args, input, env) {
  const child = spawn("git", args, { env: { ...GIT_ENV, ...env }, stdio: ["pipe", "pipe", "ignore"] });
  child.stdin.on("error", () => {}).end(input);
  const [output, [exitCode]] = await Promise.all([buffer(child.stdout), once(child, "close")]);
  return exitCode === 0 ? output : undefined;
}

function answerPublished({ commit, archive }, revision) {
  if (revision) return commit.startsWith(revision) ? { body: archive } : { status: 404 };
  const packet = (line) => `${(line.length + 5).toString(16).padStart(4, "0")}${line}\n`;
  const refs = packet(`${commit} HEAD\0symref=HEAD:refs/heads/main`) + packet(`${commit} refs/heads/main`);
  return {
    headers: { "content-type": "application/x-git-upload-pack-advertisement" },
    body: Buffer.from(`${packet("# service=git-upload-pack")}0000${refs}0000`),
  };
}
