// What agentpack put in an agent's own files. It is kept in our home, since those files get no marker.
import { realpathSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { sweepDraftsOf } from "../../base/drafts.ts";
import { isSameValue } from "../../base/edit/same-value.ts";
import { readIfExists } from "../../base/files.ts";
import { sha256 } from "../../base/hash.ts";
import { parseJson } from "../../base/json.ts";
import { writeVersioned } from "../../base/versioned-json.ts";
import type { Listing } from "../../model/agent/installer.ts";
import type { Entry } from "../../model/agent/settings.ts";
import type { Context } from "../../model/context.ts";
import type { Home } from "../../model/home.ts";
import { unreadable } from "./documents.ts";

const receiptSchema = z.object({
  version: z.literal(1),
  destination: z.string(),
  project: z.string(),
  /** Of the file as we left it. */
  sha256: z.string(),
  entries: z.array(z.object({ key: z.string(), id: z.string(), sha256: z.string() })),
});

const builtSchema = z.object({
  version: z.literal(1),
  plugins: z.array(z.object({ name: z.string(), marketplace: z.string(), scope: z.string(), folder: z.string() })),
});

export type SettingsReceipt = z.infer<typeof receiptSchema>;

export function readReceipt(home: Home, destination: string): SettingsReceipt | undefined {
  return readRecord(receiptFile(home, destination), receiptSchema);
}

export function saveReceipt(home: Home, receipt: Omit<SettingsReceipt, "version">): void {
  const record = { version: 1, ...receipt };
  if (!isSameValue(readReceipt(home, receipt.destination), record))
    writeRecord(receiptFile(home, receipt.destination), record);
}

export function receiptEntry({ key, id, value }: Entry): SettingsReceipt["entries"][number] {
  return { key, id, sha256: sha256(JSON.stringify(value)) };
}

/** An entry that was edited since is the user's again. */
export function wasWritten(receipt: SettingsReceipt | undefined, entry: Entry): boolean {
  return receipt?.entries.some((written) => isSameValue(written, receiptEntry(entry))) ?? false;
}

export function lockFile(home: Home, destination: string): string {
  return `${receiptFile(home, destination)}.lock`;
}

/** What `install --from` installed, and from which folder it was run. */
export function builtPlugins(home: Home, agent: string): z.infer<typeof builtSchema>["plugins"] {
  return readRecord(builtFile(home, agent), builtSchema)?.plugins ?? [];
}

export function recordBuiltPlugin(context: Context, agent: string, listing: Listing, event: "installed" | "removed") {
  const plugin = { ...listing, folder: listing.scope === "user" ? "" : realpathSync.native(context.cwd) };
  const others = builtPlugins(context.home, agent).filter((other) => !isSameValue(other, plugin));
  writeRecord(builtFile(context.home, agent), {
    plugins: event === "installed" ? [...others, plugin] : others,
  });
}

function receiptFile(home: Home, destination: string): string {
  return join(home.state, "settings", `${sha256(destination).slice(0, 16)}.json`);
}

function builtFile(home: Home, agent: string): string {
  return join(home.state, "settings", `built-${agent}.json`);
}

function readRecord<T>(file: string, schema: z.ZodMiniType<T>): T | undefined {
  const bytes = readIfExists(file);
  if (!bytes) return undefined;
  const { data } = schema.safeParse(parseJson(bytes, file));
  if (data) return data;
  throw unreadable(`${file} is no record that this agentpack can read`, "Upgrade agentpack, or delete the file");
}

function writeRecord(file: string, record: object): void {
  sweepDraftsOf([file]);
  writeVersioned(file, record);
}
