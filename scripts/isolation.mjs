// Runs other people's programs with no network but loopback.
import { spawnSync } from "node:child_process";
import { delimiter } from "node:path";
import { fail, root } from "./support.mjs";

const INSIDE = "--inside-namespace";
const SIOCSIFFLAGS_UP =
  "import fcntl, socket, struct; fcntl.ioctl(socket.socket(), 0x8914, struct.pack('16sH22x', b'lo', 1))";
const LOOPBACK_UP = [
  ["ip", "link", "set", "lo", "up"],
  ["ifconfig", "lo", "up"],
  ["python3", "-c", SIOCSIFFLAGS_UP],
];

/** Calls `install` with the network, then starts this script again in a namespace, where it calls `run`. */
export async function installThenIsolate(install, run) {
  const args = process.argv.slice(2);
  if (args[0] === INSIDE) {
    bringLoopbackUp();
    return run(args.slice(1));
  }
  await install(args).catch((error) => fail(error.message));
  if (process.platform === "linux") enterNamespace(args);
  console.error("Only Linux can cut these programs off from the network. Here they run with it.");
  return run(args);
}

export function exitWith(command, args) {
  process.exit(spawnSync(command, args, { cwd: root, stdio: "inherit" }).status ?? 1);
}

function enterNamespace(args) {
  const flags = process.getuid() === 0 ? ["--net"] : ["--net", "--map-root-user"];
  const probe = spawnSync("unshare", [...flags, "true"], { encoding: "utf8" });
  if (probe.error) fail("This runs in a network namespace, which takes `unshare`. Install util-linux.");
  if (probe.status !== 0)
    fail(`${probe.stderr}This runs in a network namespace. Allow user namespaces, or run it as root.`);
  exitWith("unshare", [...flags, process.execPath, process.argv[1], INSIDE, ...args]);
}

function bringLoopbackUp() {
  const env = { ...process.env, PATH: [process.env.PATH, "/usr/sbin", "/sbin"].join(delimiter) };
  if (!LOOPBACK_UP.some(([command, ...rest]) => spawnSync(command, rest, { env }).status === 0)) {
    fail("Could not bring up loopback in the network namespace. Install `ip` (iproute2), `ifconfig` or `python3`.");
  }
}
