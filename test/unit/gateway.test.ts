import { describe, expect, onTestFinished, test, vi } from "vitest";
import { originsOf, parseAddress } from "../../src/gateway/address.ts";
import { LOGIN_MS, Logins } from "../../src/gateway/server/logins.ts";
import { MANAGERS } from "../../src/gateway/service/managers.ts";
import { isStillRunning } from "../../src/gateway/state/running.ts";
import { formatLaunchLine, parseLaunchLine } from "../../src/pipeline/launch/line.ts";

test("where the system gives no start time, a process id from before the last boot names nobody", () => {
  const startedAt = (time) => ({ pid: process.pid, start_time: "", started_at: new Date(time).toISOString() });
  expect([startedAt(Date.now()), startedAt(0)].map(isStillRunning)).toEqual([true, false]);
});

test("a login lapses after twelve hours, and attempts are free again after a minute", () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const logins = new Logins(() => "salt");
  const { cookie, login } = logins.open("salt");
  for (let count = 0; count < 10; count++) logins.countAttempt();
  expect(() => logins.countAttempt()).toThrow("too many");

  vi.advanceTimersByTime(60_000);
  logins.countAttempt();
  expect(logins.find(cookie, login.token)).toBe(login);
  vi.advanceTimersByTime(LOGIN_MS - 60_000);
  expect([logins.find(cookie, login.token), login.ending.signal.aborted]).toEqual([undefined, true]);
});

test.each([
  ["7000", undefined, ["http://127.0.0.1:7000"]],
  ["[::1]:7000", undefined, ["http://[::1]:7000"]],
  ["localhost:7000", "https://Desk.example/", ["https://desk.example", "http://localhost:7000"]],
  ["0.0.0.0:7000", "https://desk.example", ["https://desk.example"]],
  ["0.0.0.0:7000", undefined, /plain text/],
  ["0.0.0.0:7000", "http://localhost:7000", /plain text/],
  ["7000", "http://desk.example", /must be an https/],
  ["7000", "https://desk.example/agents", /no path/],
  ["127.0.0.1", undefined, /not a valid address/],
  ["127.0.0.1:70000", undefined, /not a valid address/],
])("listening on %s as %s", (listen, AGENTPACK_PUBLIC_URL, expected) => {
  const origins = () => originsOf(parseAddress(listen, { AGENTPACK_PUBLIC_URL })).map(({ origin }) => origin);
  if (Array.isArray(expected)) expect(origins()).toEqual(expected);
  else expect(origins).toThrow(expected);
});

test("a worker's launch line means what the user's did, also to an agent with a --mode of its own", () => {
  const line = parseLaunchLine(["-q", "--mode", "a=b", "pi", "--yolo", "--mode", "json", "--", "-x"], ["--mode"]);
  const { command, options, args } = line;
  expect(parseLaunchLine(formatLaunchLine(line), ["--mode"])).toMatchObject({ command, options, args });
});

describe("a service's definition keeps awkward text as text", () => {
  const service = {
    name: "agentpack-gateway",
    node: "/my apps/node",
    program: '/a "b" $c %d <e>/agentpack.cjs',
    args: [],
    variables: { PATH: "/x 100%:/$y&z" },
    dir: "/state",
    log: "/state/log",
  };
  const textOf = (platform, index = 0) =>
    String(MANAGERS[platform](service, { HOME: "/home/me" }).files[index].content);

  test("systemd", () => {
    expect(textOf("linux")).toContain(
      'ExecStart="/bin/sh" "/state/start.sh" "/my apps/node" "/a \\"b\\" $$c %%d <e>/agentpack.cjs"\nEnvironment="PATH=/x 100%%:/$y&z"\n',
    );
  });
  test("launchd", () => {
    expect(textOf("darwin")).toContain("<string>/a &#34;b&#34; $c %d &#60;e&#62;/agentpack.cjs</string>");
  });
  test("Task Scheduler", () => expect(textOf("win32", 1)).toContain('set "PATH=/x 100%%:/$y&z"\r\n'));
});
