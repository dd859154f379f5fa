// Reads a project's templates and an agent's files, and says how they differ. Install and check both start here.
import { join } from "node:path";
import { isSameValue } from "../../base/edit/same-value.ts";
import type { AgentSettings, Entry, Installed, Ref, SettingsLocation } from "../../model/agent/settings.ts";
import type { Home } from "../../model/home.ts";
import { digestOf, isUnedited } from "../../project/owned/reconcile.ts";
import { type Destination, type Document, readDestination, readTemplate, templatePath } from "./documents.ts";
import { checkEntries, entriesOf, findEntry } from "./entries.ts";
import { type Merge, type MergeRules, mergeSettings } from "./merge.ts";
import { movePath } from "./paths.ts";
import { readReceipt, type SettingsReceipt } from "./receipts.ts";

export const SETTINGS_FILE = "settings.json";

export interface Request {
  agent: string;
  settings: AgentSettings;
  site: SettingsLocation;
  /** The folder that the template's paths start at, and that the receipt names. */
  project: string;
  home: Home;
  built: Ref[];
  keepExtra: boolean;
}

export interface FilePlan {
  templateFile: string;
  template: Document;
  destination: Destination;
  receipt?: SettingsReceipt;
}

export interface MergePlan extends FilePlan, Merge {
  rules: MergeRules;
  /** The template's. */
  entries: Entry[];
}

export interface WholePlan extends FilePlan {
  /** Absent if the file is current. */
  state?: "missing" | "changed" | "personal";
}

export interface Plan {
  request: Request;
  merge?: MergePlan;
  wholeFiles: WholePlan[];
}

/** A template's entry that the agent has to install. */
export interface Fetch {
  entry: Entry;
  args: string[];
}

/** Throws if any file is unreadable, so nothing is written unless all are sound. */
export function planSettings(request: Request): Plan {
  const { settings, site } = request;
  const main = openFile(request, SETTINGS_FILE);
  const whole = site.scope === "user" ? (settings.wholeFiles ?? []) : [];
  return {
    request,
    merge: main && planMerge(request, main),
    wholeFiles: whole.flatMap((name) => openFile(request, name) ?? []).map(planWholeFile),
  };
}

export function fetchable({ rules: { settings, site }, entries }: MergePlan): Fetch[] {
  return entries.flatMap((entry) => {
    const args = settings.ownedKeys.find(({ key }) => key === entry.key)?.fetch(entry, site);
    return args ? [{ entry, args }] : [];
  });
}

/** A new or changed entry is fetched even if it is on the disk, since that also enables what it requires. */
export function neededFetches(merge: MergePlan, installed: Installed[]): Fetch[] {
  return fetchable(merge).filter(({ entry }) => {
    if (problemOf(entry, installed)) return true;
    const owned = merge.rules.settings.ownedKeys.find(({ key }) => key === entry.key);
    return !owned?.fetchesOnce && stateOf(merge, entry) !== undefined;
  });
}

export function problemOf(entry: Entry, installed: Installed[]): string | undefined {
  const found = findEntry(installed, entry);
  return found ? found.problem : "the agent does not list it";
}

export function stateOf({ differences }: Merge, { key, id }: Ref) {
  return differences.find(({ entry }) => entry?.key === key && entry.id === id)?.state;
}

function openFile({ agent, settings, site, home }: Request, name: string): FilePlan | undefined {
  const templateFile = join(site.workspace, templatePath(agent, name));
  const template = readTemplate(templateFile, settings);
  if (!template) return undefined;
  const destination = readDestination(join(site.folder, name), templateFile, settings);
  return { templateFile, template, destination, receipt: readReceipt(home, destination.path) };
}

function planMerge({ settings, site, project, built, keepExtra }: Request, file: FilePlan): MergePlan {
  const template = settings.relocate(file.template.values, site, (path, base) => movePath(path, base, site, project));
  for (const owned of settings.ownedKeys) checkEntries(owned, template, site, file.templateFile);
  const rules = { settings, site, template, built, keepExtra };
  const entries = settings.ownedKeys.flatMap((owned) => entriesOf(owned, template, site));
  return { ...file, ...mergeSettings(rules, file.destination.live?.values ?? {}), rules, entries };
}

function planWholeFile(file: FilePlan): WholePlan {
  const { template, destination, receipt } = file;
  const { live } = destination;
  if (!live) return { ...file, state: "missing" };
  if (isSameValue(live.values, template.values)) return file;
  const isOurs = isUnedited(digestOf(live.bytes), receipt?.sha256, digestOf(Buffer.from(template.text)));
  return { ...file, state: isOurs ? "changed" : "personal" };
}
