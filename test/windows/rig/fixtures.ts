import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, inject } from "vitest";
import { writeFiles } from "../../rig/files.ts";
import { test as base } from "../../rig/fixtures.ts";
import { AGENTPACK, NO_REGISTRY } from "../../rig/user.ts";
import { NODE_EXE } from "./node.ts";
import { wineEnv } from "./prefix.ts";

const prefix = inject("winePrefix");
const driveC = join(prefix, "drive_c");

/** Wine's name for a path of this machine, and the reverse. */
export const toWindows = (path) =>
  (path.startsWith(driveC) ? `C:/${relative(driveC, path)}` : `Z:${path}`).replaceAll("/", "\\");
export const toLinux = (path) => join(/^C:/i.test(path) ? driveC : "/", path.slice(2).replaceAll("\\", "/"));

/** A program as npm installs it: a script, and a batch file that starts it. */
export const npmProgram = (name, source) => ({
  [`${name}.cjs`]: source,
  [`${name}.cmd`]: `@ECHO off\r\nSET dp0=%~dp0\r\nSET "_prog=node"\r\n"%_prog%" "%dp0%\\${name}.cjs" %*\r\n`,
});

/** Adds `windows`: a user with a space in the profile's path, Node, and neither Git nor PowerShell. */
export const test = base.extend({
  windows: ({ forge, registry }, use) =>
    use(createUser({ AGENTPACK_GITHUB_URL: forge.url, npm_config_registry: registry.url })),
});

function createUser(more) {
  const dir = mkdtempSync(join(driveC, "t"));
  const [home, bin, project] = ["Jo Ann", "bin", "my shop"].map((name) => join(dir, name));
  for (const folder of [home, bin, project, join(dir, "temp")]) mkdirSync(folder);
  symlinkSync(NODE_EXE, join(bin, "node.exe"));
  const node = toWindows(join(bin, "node.exe"));
  const env = {
    SystemRoot: "C:\\windows",
    Path: `${toWindows(bin)};C:\\windows\\system32`,
    PATHEXT: ".COM;.EXE;.BAT;.CMD;.VBS;.JS",
    USERPROFILE: toWindows(home),
    LOCALAPPDATA: toWindows(join(home, "AppData", "Local")),
    TEMP: toWindows(join(dir, "temp")),
    NODE_OPTIONS: `--require ${JSON.stringify(toWindows(join(import.meta.dirname, "no-keep-alive.cjs")))}`,
    AGENTPACK_TRUST: "1",
    ...NO_REGISTRY,
    ...more,
  };
  let jobs = 0;

  /** The options are those of `starter.cjs`. */
  async function start(program, args, options = {}) {
    const file = join(dir, `job-${++jobs}.json`);
    const job = { program, args, cwd: toWindows(project), ...options, env: { ...env, ...options.env } };
    writeFileSync(file, JSON.stringify(job));
    const starter = [NODE_EXE, join(import.meta.dirname, "starter.cjs"), file].map(toWindows);
    await once(spawn("wine", starter, { env: wineEnv(prefix), stdio: "ignore" }), "exit");
    return JSON.parse(readFileSync(`${file}.result`, "utf8"));
  }

  /** Runs agentpack. A last argument that is an object gives the options of `start`. */
  function run(...words) {
    const options = typeof words.at(-1) === "object" ? words.pop() : {};
    return start(node, [toWindows(AGENTPACK), ...words], options);
  }

  return {
    dir,
    home,
    bin,
    project,
    env,
    node,
    start,
    run,
    async succeed(...words) {
      const result = await run(...words);
      expect(result.exitCode, `agentpack ${words[0]} failed:\n${result.stderr}${result.stdout}`).toBe(0);
      return result;
    },
    /** Runs a hook's line as an agent that uses cmd would. */
    inCmd: (line, options) =>
      start("C:\\windows\\system32\\cmd.exe", ["/d", "/s", "/c", `"${line}"`], { ...options, verbatim: true }),
    write: (files) => writeFiles(project, files),
    read: (file) => readFileSync(join(project, file), "utf8"),
    has: (file) => existsSync(join(project, file)),
  };
}
