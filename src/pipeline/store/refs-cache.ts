import { join } from "node:path";
import { AgentpackError } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import { asRecord, asString } from "../../base/values.ts";
import { readVersioned, writeVersionedCompact } from "../../base/versioned-json.ts";
import type { Context } from "../../model/context.ts";
import type { Refs } from "../../model/source.ts";
import type { Repository } from "../sources/repository.ts";

const FRESH_MS = 15 * 60_000;

/** A recent answer, else the server's, else an old one with a warning. */
export async function cachedRefs(context: Context, repository: Repository, ask: () => Promise<Refs>): Promise<Refs> {
  const record = readVersioned(recordPath(context, repository));
  if (typeof record?.time !== "number") return ask();
  const refs = { head: asString(record.head), branches: toMap(record.branches), tags: toMap(record.tags) };
  if (isFresh(record.time)) return refs;
  try {
    return await ask();
  } catch (error) {
    if (!(error instanceof AgentpackError)) throw error;
    const when = new Date(record.time).toISOString().slice(0, 16).replace("T", " ");
    context.reporter.warn(`${error.message}; using the branches and tags that ${repository.name} had at ${when} UTC`);
    return refs;
  }
}

export function isFresh(time: unknown): boolean {
  const age = Date.now() - Number(time);
  return age >= 0 && age < FRESH_MS;
}

export async function fetchRefs(context: Context, repository: Repository): Promise<Refs> {
  const refs = await repository.listRefs();
  writeVersionedCompact(recordPath(context, repository), {
    time: Date.now(),
    head: refs.head,
    branches: Object.fromEntries(refs.branches),
    tags: Object.fromEntries(refs.tags),
  });
  return refs;
}

function recordPath({ home }: Context, repository: Repository): string {
  return join(home.cache, "refs", `${sha256(repository.address).slice(0, 32)}.json`);
}

function toMap(value: unknown): Map<string, string> {
  return new Map(Object.entries(asRecord(value)).map(([name, commit]) => [name, String(commit)]));
}
