import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { CLOSE_CODES, TOKEN_HEADER } from "../../src/gateway/api.ts";
import { listFiles, REPOSITORY } from "../rig/files.ts";
import { launchOnce, PASSWORD, send, startGateway, test } from "../rig/gateway.ts";

const declared = readFileSync(join(REPOSITORY, "src/gateway/api.ts"), "utf8").matchAll(/^ {2}"([A-Z]+) (\S+)":/gm);
const ROUTES = [...[...declared].map(([, method, path]) => [method, path]), ["GET", "/events"], ["GET", "/nothing"]];
const OPEN = ["/status", "/setup", "/login"];
const UPGRADE = {
  connection: "upgrade",
  upgrade: "websocket",
  "sec-websocket-version": "13",
  "sec-websocket-key": "AAAAAAAAAAAAAAAAAAAAAA==",
};

test("every route and the socket refuse a missing login, a foreign Origin and a foreign Host", async ({ api }) => {
  const { origin, cookie } = api.headers;
  const { origin: _, ...withoutOrigin } = api.headers;
  const calls = [...ROUTES, ["GET", "/sessions/:id/terminal", UPGRADE]];
  expect(calls.length).toBeGreaterThan(30);

  for (const [method, path, upgrade] of calls) {
    const statusOf = async (headers) =>
      (await send(api.url, method, `/api${path.replace(/:\w+/g, "1")}`, { headers: { ...upgrade, ...headers } }))
        .status;
    const foreign = [
      { ...api.headers, origin: "https://other.example" },
      { ...api.headers, origin: "http://127.0.0.1:1" },
      { ...api.headers, origin: "null" },
      { ...api.headers, host: "other.example" },
      ...(method !== "GET" || upgrade ? [withoutOrigin] : []),
    ];
    const signedOut = [{ origin }, { origin, cookie }, { origin, [TOKEN_HEADER]: api.token }];
    for (const headers of foreign) expect(await statusOf(headers), `${method} ${path}`).toBe(403);
    for (const headers of OPEN.includes(path) ? [] : signedOut)
      expect(await statusOf(headers), `${method} ${path}`).toBe(401);
  }
  for (const path of ["/healthz", "/", "/sessions"])
    expect((await send(api.url, "GET", path, { headers: { host: "other.example" } })).status).toBe(403);

  const { headers } = await send(api.url, "GET", "/api/sessions");
  expect(headers).toMatchObject({ "cache-control": "no-store", "x-frame-options": "DENY" });
  expect(headers["content-security-policy"]).toMatch(/^default-src 'self';.*frame-ancestors 'none'/);
  expect(api.login.headers["set-cookie"][0]).toMatch(/Max-Age=43200; Path=\/api; HttpOnly; SameSite=Strict$/);

  const refusalOf = async (body) => (await api.attempt("POST /library/agentpacks", body)).body.error;
  expect(await refusalOf({ folder: "/", more: 1 })).toMatchObject({ code: "INVALID_REQUEST", field: "more" });
  expect(await refusalOf("{")).toMatchObject({ code: "INVALID_REQUEST" });
  expect(await refusalOf({ folder: "/" })).toMatchObject({ code: "UNKNOWN_FOLDER" });
  expect(await refusalOf({ folder: "x".repeat(1024 * 1024) })).toMatchObject({ code: "TOO_LARGE" });
  expect((await api.attempt("GET /sessions?node=another")).status).toBe(404);
});

test("the token works once, attempts are limited, and nothing secret is stored", async ({ project }) => {
  const origin = "https://desk.example";
  const gateway = await startGateway(project, { env: { AGENTPACK_PUBLIC_URL: origin } });
  try {
    const post = (path, body) =>
      send(gateway.url, "POST", `/api/${path}`, { headers: { origin, host: "desk.example" }, body });
    const { token, url } = await gateway.setupLink();
    expect(url).toBe(`${origin}/login#token=${token}`);

    for (const password of ["elevenbytes", "é".repeat(37)])
      expect((await post("setup", { token, password })).body.error.field).toBe("password");
    expect((await post("setup", { token: "guess", password: PASSWORD })).status).toBe(401);
    const both = await Promise.all([1, 2].map(() => post("setup", { token, password: PASSWORD })));
    expect(both.flatMap(({ headers }) => headers["set-cookie"] ?? [])).toEqual([expect.stringContaining("; Secure")]);
    expect(await project.run("gateway", "setup")).toMatchObject({ exitCode: 1 });

    const guesses = await Promise.all(Array.from({ length: 8 }, () => post("login", { password: "guess" })));
    expect(guesses.map(({ status }) => status).sort()).toEqual([...Array(7).fill(401), 429]);
    expect((await post("login", { password: PASSWORD })).status).toBe(429);

    const state = join(project.user.agentpackHome, "v1", "gateway");
    expect(statSync(state).mode & 0o777).toBe(0o700);
    for (const file of listFiles(state).filter((name) => !name.endsWith(".lock"))) {
      expect(statSync(join(state, file)).mode & 0o777, file).toBe(0o600);
      expect(readFileSync(join(state, file), "utf8")).not.toMatch(new RegExp(`${token}|${PASSWORD}`));
    }
  } finally {
    await gateway.close();
  }
});

test("signing out closes that login's terminals, and a reset closes all", async ({ api, gateway, project }) => {
  await launchOnce(project);
  const session = await api("POST /sessions", { folder: project.dir, agent: "claude" });
  const other = await gateway.signIn();
  const [mine, theirs] = [api.view(session), other.view(session)];
  await Promise.all([mine.see("ready"), theirs.see("ready")]);

  await api("POST /logout");
  expect(await mine.closed).toBe(CLOSE_CODES.signedOut);
  expect((await api.attempt("GET /sessions")).status).toBe(401);
  expect(JSON.stringify(await other("GET /sessions"))).not.toMatch(/secret|socket/);

  await project.succeed("gateway", "setup", "--reset");
  expect(await theirs.closed).toBe(CLOSE_CODES.signedOut);
  expect((await other.attempt("GET /sessions")).status).toBe(401);
});
