import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { installTalker, launchOnce, PASSWORD, send, startGateway } from "../rig/gateway.ts";
import { RELEASE_ROOT, test, upgrade } from "./rig/builds.ts";
import { publishPackages } from "./rig/samples.ts";
import { GATEWAY_LINES } from "./rig/sessions.ts";
import { lostKeys } from "./rig/shape.ts";

const DECLARATIONS = readFileSync(join(RELEASE_ROOT, "src/gateway/api.ts"), "utf8");
const ROUTES = DECLARATIONS.match(/(?<=^ {2}")[A-Z]+ \/[^"]*(?=":)/gm);

test("each of the release's routes answers with the same status and keys", async ({ forge, newUser }) => {
  publishPackages(forge);
  const tours = [newUser("release"), upgrade(newUser("current"))].map(async (user) => {
    installTalker(user);
    const project = user.project();
    await launchOnce(project);
    const gateway = await startGateway(project);
    try {
      return await tour(gateway, project);
    } finally {
      await gateway.close();
    }
  });
  await Promise.allSettled(tours);
  const [release, current] = await Promise.all(tours);

  const answered = release.filter(({ status }) => status === 200).map(({ name }) => name);
  expect(
    ROUTES.filter((route) => !answered.includes(route)),
    "routes that the tour lacks",
  ).toEqual([]);
  for (const [index, { name, status, body }] of release.entries()) {
    expect.soft(current[index].status, name).toBe(status);
    expect.soft(lostKeys(body, current[index].body), `keys that \`${name}\` lost`).toEqual([]);
  }
});

/** Uses every route, and gives the answers in order. */
async function tour(gateway, project) {
  const answers = [];
  const note = (name, { status, body }) => answers.push({ name, status, body }) && body;
  const folder = project.dir;
  const ids = { revision: 1 };
  const address = (route) => route.replace(/:(\w+)/g, (_, key) => ids[key]);
  let api = await gateway.setUp();
  /** A request that has to work. */
  async function call(route, body) {
    return note(route.split("?")[0], { status: 200, body: await api(address(route), body) });
  }
  const attempt = async (route, body) => note(`${route}, refused`, await api.attempt(route, body));
  async function run(line) {
    const { exitCode, stdout } = await project.run(...line.split(" "));
    note(line, { status: exitCode, body: JSON.parse(stdout) });
  }

  note("POST /setup", api.login);
  await call("POST /logout");
  await attempt("GET /identity");
  await attempt("POST /login", { password: `not ${PASSWORD}` });
  api = await gateway.signIn();
  note("POST /login", api.login);
  for (const path of ["/healthz", "/", "/sessions"]) note(path, await send(gateway.url, "GET", path));
  note("a foreign origin", await send(gateway.url, "POST", "/api/logout", { headers: { origin: "null" } }));
  for (const path of ["status", "identity", "settings", "agents"]) await call(`GET /${path}`);
  await attempt("GET /no-such-route");
  await attempt("POST /sessions", { folder });

  const events = await fetch(`${gateway.url}/api/events`, { headers: api.headers });
  const reader = events.body.pipeThrough(new TextDecoderStream()).getReader();
  expect((await reader.read()).value).toMatch(/^event: ready\n/);
  await reader.cancel();

  const install = { folders: [folder], spec: "acme/kit" };
  const [{ approvals }] = (await call("POST /packages", install)).results;
  await call("POST /packages", { ...install, approve: approvals.map(({ digest }) => digest) });
  await call("POST /packages", { ...install, spec: "acme/missing" });
  for (const path of ["projects", "recent", "library/packages", "library/mcp"]) await call(`GET /${path}`);
  await call(`GET /packages?folder=${encodeURIComponent(folder)}`);
  await call("GET /library/package?module=github.com/acme/kit");

  const saved = "/library/agentpacks/:id";
  ids.id = (await call("POST /library/agentpacks", { folder, name: "Full", auto_capture: false })).id;
  await call(`PATCH ${saved}`, { name: "Renamed" });
  await call("GET /library/agentpacks");
  await call(`GET ${saved}/revisions/:revision`);
  await call("DELETE /packages", { folder, module: "github.com/acme/kit", restart: false });
  const { base } = await call(`POST ${saved}/revisions/:revision/restore-preview`, { folder });
  await call(`POST ${saved}/revisions/:revision/restore`, { folder, base });
  await call(`DELETE ${saved}`);

  ids.id = (await call("POST /sessions", { folder, agent: "claude", mode: "default", cols: 80, rows: 24 })).id;
  const viewer = api.view(ids);
  await viewer.see("ready");
  await call("GET /sessions");
  await call("PATCH /sessions/:id", { name: "Work" });
  await call("POST /sessions/:id/restart", { operation_id: "0123456789abcdef" });
  await viewer.see(/ready[\s\S]*ready/);
  await run(GATEWAY_LINES.status);
  await call("POST /sessions/:id/stop");
  for (const type of ["attached", "replay_complete", "ended"]) note(type, { body: await viewer.notice(type) });
  note("the socket's close code", { status: await viewer.closed });

  await call(`DELETE /recent?folder=${encodeURIComponent(folder)}`);
  await call("POST /node/stop-agents");
  await call("POST /node/stop");
  await run(GATEWAY_LINES.setup);
  return answers;
}
