// A plan in words. It names keys and extensions, and shows no value of the user's.
import { isWithin } from "../../base/paths.ts";
import { asString, isRecord } from "../../base/values.ts";
import { entriesOf, findEntry } from "./entries.ts";
import type { Difference } from "./merge.ts";
import type { FilePlan, MergePlan, Plan, Request, WholePlan } from "./plan.ts";
import { wasWritten } from "./receipts.ts";

export interface Step {
  text: string;
  needsConsent?: boolean;
}

export interface Section {
  title: string;
  steps: Step[];
}

/** Covers the settings that an agent adds after our list of them was written. */
const COMMAND_KEY = /(command|helper|hooks?)$/i;

/** A file with nothing to say has no section. */
export function describePlan({ request, merge, wholeFiles }: Plan): Section[] {
  const section = (file: FilePlan, steps: Step[]) => ({
    title: file.destination.path,
    steps: [...takeOver(request, file), ...(steps.length > 0 ? link(request, file) : []), ...steps],
  });
  return [
    ...(merge ? [section(merge, mergeSteps(merge))] : []),
    ...wholeFiles.filter(({ state }) => state !== "personal").map((file) => section(file, wholeFileSteps(file))),
  ].filter(({ steps }) => steps.length > 0);
}

export function changesFile({ differences, rules, destination }: MergePlan): boolean {
  const changes = ({ state }: Difference) =>
    state === "extra" ? !rules.keepExtra : state === "missing" || state === "changed";
  return destination.linksToTemplate || differences.some(changes);
}

export function planWarnings({ request: { settings, site }, merge, wholeFiles }: Plan): string[] {
  const unpinned = settings.ownedKeys.flatMap((owned) =>
    entriesOf(owned, merge?.rules.template ?? {}, site).filter((entry) => owned.isUnpinned?.(entry, site)),
  );
  return [
    ...unpinned.map(({ label }) => `${label} has no exact version or ref, so teammates may get different code`),
    ...wholeFiles
      .filter(({ state }) => state === "personal")
      .map(({ destination }) => `${destination.path} has your edits and stays. Delete it to return to the template`),
  ];
}

/** For an agent that does not enable what a plugin requires. The plugins have to be on the disk. */
export function unlistedRequirements({ rules: { settings, site }, entries, templateFile }: MergePlan): string[] {
  const { plugins } = settings;
  if (!plugins || plugins.enablesRequired) return [];
  return entries.flatMap((plugin) =>
    plugins
      .requiredBy(plugin, site, entries)
      .filter((required) => !findEntry(entries, required)?.value)
      .map((required) => {
        const source = plugins.marketplaceOf(required);
        const isKnown = source.id === plugins.marketplaceOf(plugin).id || findEntry(entries, source);
        const also = isKnown ? "" : `, and "${source.id}" to \`${source.key}\`,`;
        const remedy = `Add "${required.id}": true to \`${required.key}\`${also} in ${templateFile}`;
        return `${plugin.label} requires ${required.id}, which this agent does not enable by itself. ${remedy}`;
      }),
  );
}

export function withoutLogin(text: string): string {
  return text.replace(/(:\/\/)(?!git@)[^/\s]*@/g, "$1***@");
}

function mergeSteps(merge: MergePlan): Step[] {
  const steps = merge.differences.map((difference) => stepOf(merge, difference));
  return steps.length === 0 && changesFile(merge) ? [{ text: "write   the file" }] : steps;
}

function stepOf({ rules, receipt }: MergePlan, { state, path, entry, value, discards }: Difference): Step {
  const name = path.join(".") + (entry ? `: ${entry.label}` : "");
  if (state === "personal") return { text: `keep    ${name} (your value)` };
  if (state === "kept") return { text: `keep    ${name} (required by a plugin, or from \`install --from\`)` };
  if (entry && state === "extra") {
    if (rules.keepExtra) return { text: `keep    ${name} (--keep-extra)` };
    const isOurs = wasWritten(receipt, entry);
    return { text: `remove  ${name}${isOurs ? "" : " (not written by agentpack)"}`, needsConsent: !isOurs };
  }
  const text = `${state === "missing" ? "add    " : "update "} ${name}`;
  if (entry) {
    // The label of a map's entry does not say where its code comes from.
    const isPlain = !isRecord(entry.value) || asString(entry.value.source);
    const detail = entry.value === false ? " (off)" : isPlain ? "" : ` ${JSON.stringify(entry.value)}`;
    return { text: text + detail, needsConsent: entry.value !== false };
  }
  if (discards) return { text: `${text} (what it holds now is no list of extensions)`, needsConsent: true };
  const runs = rules.settings.commandKeys.includes(path[0]) || namesCommand({ [path.at(-1) ?? ""]: value });
  return runs ? { text: `${text} (can run commands) ${JSON.stringify(value)}`, needsConsent: true } : { text };
}

function namesCommand(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  const holdsOne = (key: string, inner: unknown) => COMMAND_KEY.test(key) && typeof inner !== "boolean";
  return Object.entries(value).some(([key, inner]) => holdsOne(key, inner) || namesCommand(inner));
}

function wholeFileSteps({ state }: WholePlan): Step[] {
  if (state === "missing") return [{ text: "write   the template" }];
  return state === "changed" ? [{ text: "update  to the template" }] : [];
}

function takeOver({ project }: Request, { receipt }: FilePlan): Step[] {
  return receipt && receipt.project !== project ? [{ text: `take over from the project ${receipt.project}` }] : [];
}

function link({ site }: Request, { destination: { path, target, linksToTemplate } }: FilePlan): Step[] {
  if (linksToTemplate) return [{ text: "replace the link to the template with a file" }];
  // A checkout's links are as foreign as its template.
  const leavesProject = site.scope === "project" && !isWithin(site.workspace, target);
  return target === path ? [] : [{ text: `follow  the link to ${target}`, needsConsent: leavesProject }];
}
