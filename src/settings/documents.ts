// Reads a template, and reads and writes the agent's file that it is applied to.
import { isUtf8 } from "node:buffer";
import { lstatSync, readFileSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { AgentpackError, hasCode, messageOf } from "../base/errors.ts";
import { ifExists, readIfExists, writeFileAtomic } from "../base/files.ts";
import { parseJson } from "../base/json.ts";
import { decodeText } from "../base/text.ts";
import { asRecord } from "../base/values.ts";
import { OVERLAY } from "../model/selectors.ts";
import type { AgentSettings, Values } from "../model/settings.ts";
import { jsonFormat } from "../owned/json.ts";

export interface Document {
  text: string;
  values: Values;
}

export interface Destination {
  /** As the agent opens it. */
  path: string;
  /** Where a write lands. */
  target: string;
  /** Such a link counts as no file, and is replaced. */
  linksToTemplate: boolean;
  live?: Document;
  mode?: number;
}

type Dialect = Pick<AgentSettings, "allowsComments">;

export function templatePath(agent: string, name: string): string {
  return join(OVERLAY, "settings", agent, name);
}

export function readTemplate(path: string, dialect: Dialect): Document | undefined {
  const bytes = readBytes(path);
  if (!bytes) return undefined;
  const text = decodeText(bytes);
  if (text.includes("\ufffd") && !isUtf8(bytes)) throw notUtf8(path);
  return parse(text, path, dialect);
}

export function readDestination(path: string, template: string, dialect: Dialect): Destination {
  const target = followLinks(path);
  // Any checkout's template, since the link may date from another worktree or project.
  const ending = sep + templatePath(basename(dirname(template)), basename(template));
  if (target.endsWith(ending) || target === followLinks(template)) {
    const own = join(followLinks(dirname(path)), basename(path));
    if (own !== target) return { path, target: own, linksToTemplate: true };
    throw unreadable(`${path} and the template ${target} are one file`, "Replace the link between them with a copy");
  }
  const bytes = readBytes(path);
  if (!bytes) return { path, target, linksToTemplate: false };
  // Decoding anything else would change the user's values.
  if (!isUtf8(bytes) || bytes.includes(0)) throw notUtf8(path);
  const live = parse(bytes.toString(), path, dialect);
  return { path, target, linksToTemplate: false, live, mode: statSync(path).mode & 0o777 };
}

export function writeDestination({ target, linksToTemplate, mode }: Destination, text: string): void {
  const options = linksToTemplate ? { replacesLink: true, mode: 0o644 } : { mode };
  writeFileAtomic(target, text, { ...options, flush: true });
}

/** A file of the agent's or of a plugin's. One that is broken tells us nothing, and the agent reports it. */
export function readOrEmpty(file: string): Values {
  try {
    return asRecord(parseJson(readIfExists(file) ?? "{}", file));
  } catch (error) {
    if (hasCode(error, "INVALID_JSON", "EISDIR")) return {};
    throw error;
  }
}

/** An error in what the user gave us, found before anything is written. */
export function unreadable(problem: string, hint: string): AgentpackError {
  return new AgentpackError("INVALID_SETTINGS", problem, { hint });
}

/** The real path, also of what does not exist yet. */
function followLinks(path: string): string {
  const real = reading(path, () => realpathSync.native(path));
  if (real !== undefined || dirname(path) === path) return real ?? path;
  const folder = followLinks(dirname(path));
  const isLink = ifExists(() => lstatSync(path).isSymbolicLink());
  return isLink ? followLinks(resolve(folder, readlinkSync(path))) : join(folder, basename(path));
}

function readBytes(path: string): Buffer | undefined {
  return reading(path, () => readFileSync(path));
}

function reading<T>(path: string, read: () => T): T | undefined {
  try {
    return ifExists(read);
  } catch (error) {
    throw unreadable(`${path} cannot be read (${messageOf(error)})`, "Make it a file that you can read");
  }
}

function parse(text: string, path: string, { allowsComments }: Dialect): Document {
  const values = asRecord(jsonFormat.parse(text, path));
  try {
    if (!allowsComments) JSON.parse(text.replace(/^\ufeff/, ""));
  } catch {
    throw unreadable(`${path} is not strict JSON, which the agent needs`, "Take out comments and trailing commas");
  }
  return { text, values };
}

function notUtf8(path: string): AgentpackError {
  return unreadable(`${path} is not UTF-8 text`, "Save it as UTF-8");
}
