// The values that fit an argument or a flag, by the name that its usage gives it.

import { AGENTS, ALL_AGENTS, worktreeToolIds } from "../../agents/registry.ts";
import { openText } from "../../base/edit/text.ts";
import { ifSound } from "../../base/errors.ts";
import { unique } from "../../base/values.ts";
import type { Context } from "../../model/context.ts";
import { parseManifest, refuseManifest } from "../../model/manifest/manifest.ts";
import { listEnvironments } from "../../project/bindings.ts";
import { readLock, readProjectFiles } from "../../project/files.ts";
import { findProject, type Places } from "../../project/find.ts";

export interface Offer {
  word: string;
  description?: string;
}

export interface Slot {
  /** Such as `mcp remove`. */
  command: string;
  flag?: string;
  /** What the usage calls the value. */
  value: string;
  choices?: readonly string[];
}

const PATHS = /^(dir|file|path|program|arguments|receipt|a|b)$/;

export function namesFor(context: Context, places: Places, slot: Slot, current: string): Offer[] | "files" {
  const { command, value, choices } = slot;
  if (choices) return choices.map((word) => ({ word }));
  if (PATHS.test(value) || command === "add") return "files";
  if (/^agents?$/.test(value) || slot.flag === "--agent") {
    const agents = command === "eject" || command === "status" ? ALL_AGENTS : AGENTS;
    return agents.map(({ id, title }) => ({ word: id, description: title }));
  }
  if (command.startsWith("worktree ") && /^tools?$/.test(value)) return worktreeToolIds().map((word) => ({ word }));
  if (value === "ref") {
    return /^[.~]|[\\/]/.test(current) ? "files" : listEnvironments(context.home).map(({ name }) => ({ word: name }));
  }
  // The command itself will say what is wrong with the project.
  return ifSound(() => projectNames(context, places, slot))?.map((word) => ({ word })) ?? [];
}

function projectNames(context: Context, places: Places, { command, flag, value }: Slot): string[] {
  const files = readProjectFiles(findProject(context, places));
  const { modes, dependencies, servers } = parseManifest(
    openText(files.manifest.bytes ?? Buffer.alloc(0), refuseManifest).text,
  );
  const declared = dependencies.map(({ module }) => module);
  const allPackages = () => unique([...declared, ...readLock(files.lock).packages.map(({ module }) => module)]);

  if (flag) return flag === "--mode" ? [...modes.keys()] : [];
  if (command === "remove") return declared;
  if (command === "mcp remove") return [...servers.keys()];
  if (/^(spec|package)s?$/.test(value)) return allPackages();
  if (/^selectors?$/.test(value)) {
    const allServers = unique([...servers.keys(), ...readLock(files.lock).servers.map(({ name }) => name)]);
    return [...allPackages().map((module) => `package:${module}`), ...allServers.map((name) => `mcp:${name}`)];
  }
  return command.startsWith("mode ") && command !== "mode create" && /^(mode|name)$/.test(value)
    ? [...modes.keys()]
    : [];
}
