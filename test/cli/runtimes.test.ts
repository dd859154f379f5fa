// The small programs that an agent starts: the server runner, the bridge to a remote server, and the hook process.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { createServer } from "node:http";
import { connect as connectTcp, createServer as createTcpServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream";
import { text } from "node:stream/consumers";
import { describe, expect, onTestFinished } from "vitest";
import { isRunning } from "../../src/base/processes.ts";
import { companyNetwork } from "../rig/company-network.ts";
import { json, plugin, REPOSITORY, writeFiles } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { stageFor } from "../rig/plan.ts";
import { readText } from "../rig/stand-in.ts";
import { start } from "../rig/user.ts";

const SECRET = "hunter 2/+";
const env = { PATH: process.env.PATH, TOKEN: SECRET };

function runnerArgs(bundle, scratch, definition) {
  writeFiles(scratch, { "spec.json": json({ version: 1, server: "db", definition }) });
  return [join(REPOSITORY, "dist", "runtime", bundle), "--spec", join(scratch, "spec.json")];
}

describe("the runner", () => {
  const run = (scratch, server, input = "") => {
    const args = runnerArgs("mcp-run.cjs", scratch, { transport: "stdio", args: [], env: {}, ...server });
    return start(process.execPath, args, { env, input }).done;
  };

  test("fills in variables, sets the folder, and passes on input and exit status", async ({ scratch }) => {
    const cwd = join(scratch, "it's here");
    mkdirSync(cwd);
    const args = ["-c", 'echo "$0|$KEY|$(pwd)|$(cat)"; exit 3', "${TOKEN}"];

    const result = await run(scratch, { command: "sh", args, env: { KEY: "${UNSET:-spare}" }, cwd }, "piped");

    expect(result).toMatchObject({ exitCode: 3, stdout: `${SECRET}|spare|${cwd}|piped\n` });
  });

  test.for([
    [{ command: "no-such-program" }, "the server db needs `no-such-program`"],
    [{ command: "sh", cwd: "/no/${TOKEN}" }, "the server db starts in /no/${TOKEN}, which is no folder"],
  ])("says what %j lacks", async ([server, message], { scratch }) => {
    expect(await run(scratch, server)).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(message) });
  });
});

describe("the bridge", () => {
  /** A server of both transports. It answers with the headers it got, and refuses `refuse` by quoting the URL. */
  async function startRemote() {
    const remote = { methods: [], stream: undefined, url: "" };
    const server = createServer(async (request, response) => {
      remote.methods.push(request.method);
      if (request.method === "GET" && request.url.startsWith("/sse")) {
        remote.stream = response.writeHead(200, { "content-type": "text/event-stream" });
        return response.write("event: endpoint\ndata: /messages\n\n");
      }
      if (request.method !== "POST") return response.writeHead(405).end();
      const { id, method } = JSON.parse(await text(request));
      if (method === "refuse") return response.writeHead(403).end(`No access to ${request.url}`);
      const answer = JSON.stringify({ jsonrpc: "2.0", id, result: { headers: request.headers } });
      if (!remote.stream)
        return response.writeHead(200, { "content-type": "application/json", "mcp-session-id": "s1" }).end(answer);
      response.writeHead(202).end();
      remote.stream.write(`data: ${answer}\n\n`);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close().closeAllConnections());
    remote.url = `http://127.0.0.1:${server.address().port}`;
    return remote;
  }

  async function connect(scratch, transport, { url, settings, ...given } = {}) {
    const remote = given.remote ?? (await startRemote());
    const headers = { Authorization: "Bearer ${TOKEN}", "X-Optional": "Bearer ${UNSET:-}" };
    const definition = { transport, url: `${url ?? remote.url}/${transport}?key=\${TOKEN}`, headers };
    const args = runnerArgs("mcp-bridge.cjs", scratch, definition);
    const child = spawn(process.execPath, args, { env: { ...env, ...settings } });
    onTestFinished(() => void child.kill());
    const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    const ask = async (method) => {
      child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method })}\n`);
      return JSON.parse((await answers.next()).value);
    };
    return { remote, child, ask, ended: Promise.all([once(child, "exit"), text(child.stderr)]) };
  }

  test.for(["http", "sse"])("relays over %s with the headers that have a value", async (transport, { scratch }) => {
    const { remote, child, ask, ended } = await connect(scratch, transport);

    const { headers } = (await ask("ping")).result;
    child.stdin.end();

    expect(headers.authorization).toBe(`Bearer ${SECRET}`);
    expect(headers).not.toHaveProperty("x-optional");
    expect(await ended).toEqual([[0, null], ""]);
    expect(remote.methods).toEqual(transport === "http" ? ["POST", "DELETE"] : ["GET", "POST"]);
  });

  test("uses the proxy and the certificate authority that downloads use", async ({ scratch }) => {
    const remote = await startRemote();
    const { url, proxy, ca, proxied } = await companyNetwork(scratch, remote);
    const { ask } = await connect(scratch, "http", { remote, url, settings: { ALL_PROXY: proxy, SSL_CERT_FILE: ca } });

    expect(await ask("ping")).toHaveProperty("result");
    expect(proxied).toEqual([new URL(url).host]);
  });

  test("goes through a SOCKS proxy", async ({ scratch }) => {
    const remote = await startRemote();
    let tunnels = 0;
    const proxy = createTcpServer(async (client) => {
      for (const answer of [
        [5, 0],
        [5, 0, 0, 1, 0, 0, 0, 0, 0, 0],
      ]) {
        await once(client, "data");
        client.write(Buffer.from(answer));
      }
      tunnels++;
      pipeline(client, connectTcp(Number(new URL(remote.url).port), "127.0.0.1"), client, () => {});
    }).listen(0, "127.0.0.1");
    onTestFinished(() => void proxy.close());
    await once(proxy, "listening");
    const { ask } = await connect(scratch, "http", {
      remote,
      settings: { ALL_PROXY: `socks5h://127.0.0.1:${proxy.address().port}` },
    });

    expect(await ask("ping")).toHaveProperty("result");
    expect(tunnels).toBe(1);
  });

  test("answers a refused request with the reason, less the secret", async ({ scratch }) => {
    const { ask } = await connect(scratch, "http");

    expect((await ask("refuse")).error.message).toMatch(/the server db .*No access to \/http\?key=\$\{TOKEN\}$/);
  });

  test("ends when an SSE server goes away", async ({ scratch }) => {
    const { remote, ask, ended } = await connect(scratch, "sse");
    await ask("ping");

    remote.stream.end();

    expect(await ended).toEqual([[1, null], expect.stringContaining("the server db cannot be reached")]);
  });
});

test("an interrupted hook process ends its scripts", async ({ scratch }) => {
  const hooks = { Stop: [{ hooks: [{ type: "command", command: "echo $$ > pid; exec sleep 30" }] }] };
  const staged = stageFor("codex", scratch, { kit: plugin("kit", { "hooks/hooks.json": json({ hooks }) }) });
  const args = [staged.path("run/hook.cjs"), staged.path("run/hooks.json"), "Stop"];
  const hook = start(process.execPath, args, { env, input: json({ hook_event_name: "Stop", cwd: scratch }) });
  const pid = () => Number(readText(join(scratch, "pid")));
  await expect.poll(pid, { timeout: 10_000 }).toBeGreaterThan(0);

  hook.child.kill("SIGTERM");

  expect((await hook.done).signal).toBe("SIGTERM");
  await expect.poll(() => isRunning(pid()), { timeout: 10_000 }).toBe(false);
});
