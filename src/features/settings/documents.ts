// Reads a template, and reads and writes the agent's file that it is applied to.
import { readFileSync, statSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { sweepDraftsOf } from "../../base/drafts.ts";
import { type OpenText, openText } from "../../base/edit/text.ts";
import { AgentpackError, hasCode, messageOf } from "../../base/errors.ts";
import { ifExists, readIfExists, writeFileAtomic } from "../../base/files.ts";
import { parseJson } from "../../base/json.ts";
import { asRecord } from "../../base/values.ts";
import { guardWrite, keptElsewhere, namedLike, realPathOf } from "../../base/write-guard.ts";
import type { AgentSettings, SettingsLocation, Values } from "../../model/agent/settings.ts";
import { OVERLAY } from "../../model/manifest/selectors.ts";
import { jsonFormat } from "../../project/owned/json.ts";

export interface Document extends OpenText {
  bytes: Buffer;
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
  return bytes && parse(bytes, path, dialect);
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
  const live = parse(bytes, path, dialect);
  if (!live.isUtf8) throw unreadable(`${path} is not UTF-8 text, which the agent needs`, "Save the file as UTF-8");
  return { path, target, linksToTemplate: false, live, mode: statSync(path).mode & 0o777 };
}

/** The user's own links are followed. A project's are as foreign as its template: one that leaves it has had a yes. */
export function placeOfDestination(
  { scope, workspace }: SettingsLocation,
  { path, target, linksToTemplate }: Destination,
): string {
  if (scope === "user" || (!linksToTemplate && keptElsewhere(workspace, path))) return target;
  return guardWrite(workspace, relative(workspace, path), linksToTemplate ? {} : { follows: namedLike(path) });
}

export function writeDestination(site: SettingsLocation, destination: Destination, bytes: Buffer): void {
  const options = destination.linksToTemplate ? { replacesLink: true, mode: 0o644 } : { mode: destination.mode };
  const place = placeOfDestination(site, destination);
  sweepDraftsOf([place]);
  writeFileAtomic(place, bytes, { ...options, flush: true });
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

function followLinks(path: string): string {
  return reading(path, () => realPathOf(path)) ?? path;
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

function parse(bytes: Buffer, path: string, { allowsComments }: Dialect): Document {
  const opened = openText(bytes, (problem, hint) => unreadable(`${path}: ${problem}`, hint));
  const { text } = opened;
  const values = asRecord(jsonFormat.parse(text, path));
  try {
    if (!allowsComments) JSON.parse(text);
  } catch {
    throw unreadable(`${path} is not strict JSON, which the agent needs`, "Take out comments and trailing commas");
  }
  return { ...opened, bytes, values };
}
