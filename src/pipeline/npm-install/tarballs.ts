// The tarballs of locked packages. They are named by integrity, and checked against it whenever they are read.

import { join } from "node:path";
import type { Env } from "../../base/env.ts";
import { AgentpackError } from "../../base/errors.ts";
import { readIfExists, writeFileAtomic } from "../../base/files.ts";
import { sha256 } from "../../base/hash.ts";
import type { Context } from "../../model/context.ts";
import { type Registry, registryFor } from "../npm/registry.ts";
import { downloadTarball, integrityMismatch, tarballUrl } from "../npm/tarball.ts";
import { isServer, nameAt, npmRoot, ownerOf, publishedName, type TreeEntry, type TreeSpec } from "./spec.ts";

interface Origin {
  url: string;
  registry: Registry;
}

export function tarballPath(root: string, integrity = ""): string {
  return join(root, "tarballs", `${sha256(integrity).slice(0, 32)}.tgz`);
}

export async function obtainTarball(context: Context, spec: TreeSpec, entry: TreeEntry): Promise<Buffer> {
  const path = tarballPath(npmRoot(context.home), entry.integrity);
  const cached = readIfExists(path);
  if (cached && !integrityMismatch(cached, entry.integrity)) return cached;

  const failures: AgentpackError[] = [];
  const tried = new Set<string>();
  for await (const origin of originsOf(context, spec, entry)) {
    if (tried.has(origin.url)) continue;
    tried.add(origin.url);
    try {
      const bytes = await fetchVerified(spec, entry, origin);
      writeFileAtomic(path, bytes);
      return bytes;
    } catch (error) {
      if (!(error instanceof AgentpackError)) throw error;
      failures.push(error);
    }
  }
  throw failures.find(({ code }) => code === "INTEGRITY_MISMATCH") ?? failures[0];
}

/** This user's registry comes first, since the integrity makes any mirror safe. Then those that the lock names. */
async function* originsOf(context: Context, spec: TreeSpec, entry: TreeEntry): AsyncIterable<Origin> {
  const name = publishedName(entry);
  const ask = (serverEnv: Env) => registryFor(context, name ?? nameAt(entry.path), serverEnv);
  const standard = (registry: Registry, name: string) => ({
    registry,
    url: tarballUrl(registry, name, `${entry.version}`),
  });
  if (!isServer(spec)) {
    // A package's lockfile is a stranger's text, so it chooses no host.
    yield standard(await ask({}), name ?? nameAt(entry.path));
    return;
  }
  const locked = spec.registry ? { npm_config_registry: spec.registry } : {};
  const own = await ask(spec.start?.env ?? locked);
  if (name) yield standard(own, name);
  if (name && spec.registry) yield standard(await ask(locked), name);
  if (!entry.resolved) return;
  const url = URL.canParse(entry.resolved, `${own.url}/`) ? new URL(entry.resolved, `${own.url}/`) : undefined;
  if (url && /^https?:$/.test(url.protocol)) yield { registry: own, url: url.href };
  else if (!name) {
    throw new AgentpackError("BAD_SPEC", `${entry.path} of the server \`${spec.server}\` is not from a registry`, {
      hint: "Run `agentpack update` to lock the server again",
    });
  }
}

async function fetchVerified(spec: TreeSpec, entry: TreeEntry, { url, registry }: Origin) {
  const label = `${nameAt(entry.path)}@${entry.version}`;
  const bytes = await downloadTarball(registry, url, label);
  const actual = integrityMismatch(bytes, entry.integrity);
  if (!actual) return bytes;
  const lock = isServer(spec)
    ? `pack.lock, so ${ownerOf(spec)} will not run`
    : `the ${spec.lockfile} of ${ownerOf(spec)}`;
  const problem = `${label} from the registry does not match ${lock}`;
  throw new AgentpackError("INTEGRITY_MISMATCH", problem, {
    details: { expected: entry.integrity ?? "", actual },
    hint: "Either this version was published again with other code, or npm uses another registry than the lock did. Check `npm config get registry`",
  });
}
