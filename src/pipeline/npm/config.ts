// npm's configuration. npm prints no login, so its files are read here, and it is asked only for what they leave out.

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { parse } from "ini";
import type { Env } from "../../base/env.ts";
import { hasCode } from "../../base/errors.ts";
import { readIfExists } from "../../base/files.ts";
import { expandHome } from "../../base/paths.ts";
import type { Context } from "../../model/context.ts";
import { MANIFEST_FILE } from "../../model/project.ts";
import { inScratchProject, NPM_FAILED, runNpm } from "./command.ts";

export type Settings = Map<string, string>;

export interface NpmConfig {
  /** From the environment, the user's file, the global one and npm's defaults. */
  own: Settings;
  /** What the project's `.npmrc` may say, and the environment does not. */
  project: Settings;
}

/** The two ways to tell npm how old a version must be. Either one overrides both in a lower layer. */
export const AGE_KEYS = ["min-release-age", "before"];
/** A cloned file may name registries, logins and a release age. Proxies, authorities and variables are the user's. */
const PROJECT_KEY =
  /^(@[^:]+:)?registry$|^\/\/.+:(_authToken|_auth|username|_password)$|^(min-release-age(-exclude)?|before)$/;

const configs = new WeakMap<Env, Map<string, Promise<NpmConfig>>>();

/** The project is the one at or above `context.cwd`. */
export function npmConfig(context: Context): Promise<NpmConfig> {
  const known = configs.get(context.env) ?? new Map<string, Promise<NpmConfig>>();
  const config = known.get(context.cwd) ?? readConfig(context);
  configs.set(context.env, known.set(context.cwd, config));
  return config;
}

export function settingsIn(env: Env): Settings {
  const entries = Object.entries(env).flatMap(([name, value]): [string, string][] => {
    const key = /^npm_config_(.+)/i.exec(name)?.[1];
    if (!key || !value) return [];
    return [[key.startsWith("//") ? key : key.replace(/(?!^)_/g, "-").toLowerCase(), value]];
  });
  return new Map(entries);
}

async function readConfig(context: Context): Promise<NpmConfig> {
  const { env, cwd, reporter } = context;
  const fromEnv = settingsIn(env);
  const defaults = await askNpm(context);
  const home = env.HOME ?? env.USERPROFILE ?? homedir();
  const userFile = resolve(cwd, expandHome(fromEnv.get("userconfig") ?? "~/.npmrc", home));
  const fill = (text: string) => text.replace(/\$\{([^${}?]+)\??\}/g, (_, name: string) => env[name] ?? "");
  const fromFiles = [defaults.get("globalconfig"), userFile]
    .flatMap((file) => (file ? readSettings(file) : []))
    .map(([key, value]) => [fill(key), fill(value)] as const);

  const projectFile = join(nearestProject(cwd) ?? cwd, ".npmrc");
  const project = (projectFile === userFile ? [] : readSettings(projectFile)).filter(([key, value]) => {
    if (!PROJECT_KEY.test(key) || fromEnv.has(key)) return false;
    if (AGE_KEYS.includes(key) && AGE_KEYS.some((other) => fromEnv.has(other))) return false;
    if (!`${key}${value}`.includes("${")) return true;
    reporter.warn(
      `${projectFile}: \`${key}\` is ignored, since a project may not send your variables anywhere. Move it to ${userFile}`,
    );
    return false;
  });
  return { own: new Map([...defaults, ...fromFiles, ...fromEnv]), project: new Map(project) };
}

async function askNpm(context: Context): Promise<Settings> {
  try {
    const text = await inScratchProject({}, (dir) =>
      runNpm(context, ["config", "get", "registry", "globalconfig"], dir),
    );
    return new Map(Array.from(text.matchAll(/^(\w+)=(.*?)\r?$/gm), ([, key = "", value = ""]) => [key, value]));
  } catch (error) {
    if (hasCode(error, NPM_FAILED)) return new Map();
    throw error;
  }
}

function readSettings(file: string): [string, string][] {
  return Object.entries(parse(readIfExists(file)?.toString() ?? "")).flatMap(([key, value]): [string, string][] => {
    if (Array.isArray(value)) return [[key, value.join("\n")]];
    return typeof value === "string" ? [[key, value]] : [];
  });
}

function nearestProject(dir: string): string | undefined {
  if ([MANIFEST_FILE, "package.json"].some((name) => existsSync(join(dir, name)))) return dir;
  return dirname(dir) === dir ? undefined : nearestProject(dirname(dir));
}
