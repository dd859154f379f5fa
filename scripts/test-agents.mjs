// Installs the pinned agents, then runs their tests with no network but loopback. Arguments go to vitest.
import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import { buildSync } from "esbuild";
import { fail, root } from "./support.mjs";

const INSIDE = "--inside-namespace";
const SIOCSIFFLAGS_UP =
  "import fcntl, socket, struct; fcntl.ioctl(socket.socket(), 0x8914, struct.pack('16sH22x', b'lo', 1))";
const LOOPBACK_UP = [
  ["ip", "link", "set", "lo", "up"],
  ["ifconfig", "lo", "up"],
  ["python3", "-c", SIOCSIFFLAGS_UP],
];

const args = process.argv.slice(2);
if (args[0] === INSIDE) {
  bringLoopbackUp();
  runVitest(args.slice(1));
} else {
  await loadInstaller()
    .installAgents()
    .catch((error) => fail(error.message));
  if (process.platform === "linux") enterNamespace();
  console.error("Only Linux can cut the agents off from the network. Here they run with it.");
  runVitest(args);
}

/** Node 20 runs no TypeScript, and the pins are in the drivers. */
function loadInstaller() {
  const { outputFiles } = buildSync({
    entryPoints: [join(root, "test", "agents", "rig", "install.ts")],
    bundle: true,
    platform: "node",
    packages: "external",
    supported: { "dynamic-import": false },
    define: { "import.meta.dirname": JSON.stringify(join(root, "test", "rig")) },
    write: false,
  });
  const module = {};
  new Function("module", "require", outputFiles[0].text)(module, createRequire(import.meta.url));
  return module.exports;
}

function enterNamespace() {
  const flags = process.getuid() === 0 ? ["--net"] : ["--net", "--map-root-user"];
  const probe = spawnSync("unshare", [...flags, "true"], { encoding: "utf8" });
  if (probe.error) fail("The agents run in a network namespace, which takes `unshare`. Install util-linux.");
  if (probe.status !== 0) {
    fail(`${probe.stderr}The agents run in a network namespace. Allow user namespaces, or run the tests as root.`);
  }
  exitWith("unshare", [...flags, process.execPath, import.meta.filename, INSIDE, ...args]);
}

function bringLoopbackUp() {
  const env = { ...process.env, PATH: [process.env.PATH, "/usr/sbin", "/sbin"].join(delimiter) };
  if (!LOOPBACK_UP.some(([command, ...rest]) => spawnSync(command, rest, { env }).status === 0)) {
    fail("Could not bring up loopback in the network namespace. Install `ip` (iproute2), `ifconfig` or `python3`.");
  }
}

function runVitest(rest) {
  const vitest = join(root, "node_modules", "vitest", "vitest.mjs");
  exitWith(process.execPath, [vitest, "run", "--config", "test/agents/vitest.config.ts", ...rest]);
}

function exitWith(command, rest) {
  process.exit(spawnSync(command, rest, { cwd: root, stdio: "inherit" }).status ?? 1);
}
