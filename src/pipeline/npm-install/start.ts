// Decides how a locked server's program is started.
import { closeSync, openSync, readSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { Env } from "../../base/env.ts";
import { AgentpackError } from "../../base/errors.ts";
import { ifExists } from "../../base/files.ts";
import type { Process } from "../../base/foreground.ts";
import { withFirstOnPath } from "./scripts.ts";
import type { NpmSpec, Place } from "./spec.ts";

/** `inPlace` says that a Node which is running already would do just as well as this process. */
export type Start = Process & { inPlace: boolean };

/** Node and the system's loader read these only as a process starts. */
const READ_AT_START = /^(NODE_(?!ENV$)|UV_|LD_|DYLD_|OPENSSL_|SSL_CERT_|ICU_|LC_|LANG|MALLOC_)/;
const NODE_LINE = /^#!(?:.*[\s/])?node(?:js)?(?:[ \t]+(.*?))?\s*$/;

export function startOf(place: Place, spec: NpmSpec, wanted: Omit<Process, "executable">, own: Env): Start {
  const bin = ifExists(() => realpathSync.native(join(place.dir, "node_modules", spec.package, spec.bin)));
  if (!bin) {
    throw new AgentpackError("NO_PROGRAM", `the server \`${spec.server}\` has no file ${spec.bin}`, {
      hint: "If an install script makes it, name the server in `install_scripts` of [mcp] in agentpack.toml",
    });
  }
  const env = withFirstOnPath(wanted.env, join(place.dir, "node_modules", ".bin"));
  const flags = nodeFlagsOf(bin);
  if (!flags) return { ...wanted, env, executable: bin, inPlace: false };
  const needsNewNode =
    flags.length > 0 || Object.keys(env).some((key) => READ_AT_START.test(key) && env[key] !== own[key]);
  return {
    ...wanted,
    env,
    executable: process.execPath,
    args: [...flags, bin, ...wanted.args],
    inPlace: !needsNewNode,
  };
}

/** Nothing for a program that is not a script for Node. */
function nodeFlagsOf(bin: string): string[] | undefined {
  const head = Buffer.alloc(256);
  const descriptor = openSync(bin, "r");
  const [line = ""] = head.toString("latin1", 0, readSync(descriptor, head)).split("\n");
  closeSync(descriptor);
  const match = NODE_LINE.exec(line);
  if (match) return match[1]?.split(/\s+/) ?? [];
  return !line.startsWith("#!") && /\.[cm]?js$/.test(bin) ? [] : undefined;
}
