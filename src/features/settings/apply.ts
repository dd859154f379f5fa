// Carries out a plan: backup, the agent's own commands, the merge, the receipt.
import { saveBackup } from "../../base/backups.ts";
import { editJson } from "../../base/edit/json.ts";
import type { Entry, Values } from "../../model/agent/settings.ts";
import type { Reporter } from "../../model/context.ts";
import { jsonFormat } from "../../project/owned/json.ts";
import { digestOf } from "../../project/owned/reconcile.ts";
import { changesFile } from "./describe.ts";
import { readDestination, writeDestination } from "./documents.ts";
import { entriesOf, findEntry, valueOfEntries } from "./entries.ts";
import { mergeSettings } from "./merge.ts";
import { type FilePlan, type MergePlan, type Plan, type Request, stateOf, type WholePlan } from "./plan.ts";
import { receiptEntry, saveReceipt, wasWritten } from "./receipts.ts";

/** `fetch` runs the agent's commands, if any are needed. They write to the settings file too. */
export function applyPlan({ request, merge, wholeFiles }: Plan, reporter: Reporter, fetch?: () => void): void {
  if (merge) applyMerge(request, merge, reporter, fetch);
  for (const file of wholeFiles) applyWholeFile(request, file, reporter);
}

function applyMerge(request: Request, merge: MergePlan, reporter: Reporter, fetch?: () => void): void {
  const { settings, site } = request;
  const { destination, rules } = merge;
  const original = destination.live?.text ?? jsonFormat.blank;
  const reread = () => readDestination(destination.path, merge.templateFile, settings);
  /** Always an edit of the original text, so that an agent's rewriting costs no order, layout or comment. */
  const write = (values: Values) => {
    const now = reread();
    const text = editJson(original, values);
    const bytes = destination.live?.encode(text) ?? Buffer.from(text);
    const isCurrent = !now.linksToTemplate && bytes.equals(now.live?.bytes ?? Buffer.from(jsonFormat.blank));
    if (!isCurrent || (now.live && destination.live && now.mode !== destination.mode))
      writeDestination(site, { ...now, mode: destination.mode ?? now.mode }, bytes);
    return bytes;
  };

  if (fetch || changesFile(merge)) backUp(request, merge, reporter);
  if (fetch) {
    // The agent must meet no link to the template, and no outdated source.
    write(beforeFetching(merge));
    fetch();
  }
  const live = { ...destination.live?.values, ...reread().live?.values };
  const { values } = mergeSettings(rules, live);
  const bytes = write(values);

  const entriesIn = (from: Values) => settings.ownedKeys.flatMap((owned) => entriesOf(owned, from, site));
  const before = entriesIn(destination.live?.values ?? {});
  // What came with our commands is ours too: it goes without a question once nothing requires it.
  const isOurs = (entry: Entry) =>
    findEntry(merge.entries, entry) || !findEntry(before, entry) || wasWritten(merge.receipt, entry);
  record(request, merge, bytes, entriesIn(values).filter(isOurs));
}

/** The agent adds the new entries itself. None goes yet, since a new plugin may turn out to require it. */
function beforeFetching(merge: MergePlan): Values {
  const { settings, site, template } = merge.rules;
  const { values } = mergeSettings({ ...merge.rules, keepExtra: true }, merge.destination.live?.values ?? {});
  const known = settings.ownedKeys
    .filter(({ key }) => key in template)
    .map((owned) => {
      const entries = entriesOf(owned, values, site).filter((entry) => stateOf(merge, entry) !== "missing");
      return [owned.key, valueOfEntries(owned, entries)];
    });
  return { ...values, ...Object.fromEntries(known) };
}

function applyWholeFile(request: Request, file: WholePlan, reporter: Reporter): void {
  const { state, template, destination } = file;
  if (state === "personal") return;
  const bytes = Buffer.from(template.text);
  if (state) {
    backUp(request, file, reporter);
    writeDestination(request.site, destination, bytes);
  }
  record(request, file, state || !destination.live ? bytes : destination.live.bytes, []);
}

function backUp({ home }: Request, { destination: { path, live } }: FilePlan, reporter: Reporter): void {
  if (live) reporter.info(`A copy of ${path} is at ${saveBackup(home.state, path, live.bytes)}`);
}

function record({ home, project }: Request, { destination }: FilePlan, bytes: Buffer, entries: Entry[]): void {
  const sha256 = digestOf(bytes);
  saveReceipt(home, { destination: destination.path, project, sha256, entries: entries.map(receiptEntry) });
}
