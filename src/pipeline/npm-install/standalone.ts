// Installs a locked tree where there is no agentpack, by `npm ci` over a package-lock.json made from the spec.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Env } from "../../base/env.ts";
import { leasedGenerations, releaseLease, takeLease } from "../launch/leases.ts";
import { findUnchanged } from "./installed.ts";
import { type Installer, settleTree } from "./publish.ts";
import { runNpm } from "./scripts.ts";
import { entriesForThisMachine, type NpmSpec, nameAt, type Place, publishedName, type TreeEntry } from "./spec.ts";

const LONGEST_PAUSE_MS = 200;

export async function installStandalone(place: Place, spec: NpmSpec, env: Env, warn: Installer["warn"]): Promise<void> {
  const lease = await takeTurn(place);
  try {
    writeFileSync(join(place.root, ".gitignore"), "*\n");
    if (!findUnchanged(place)) await settleTree(place, spec, { env, warn, fill: (draft) => npmCi(draft, spec, env) });
  } finally {
    releaseLease(lease);
  }
}

/** File locks take a library. Here each announces itself and then looks for others, so no two go on at once. */
async function takeTurn({ leases, name }: Place): Promise<string> {
  const prefix = `installing-${name}-`;
  for (;;) {
    const lease = takeLease(leases, prefix + process.pid);
    if ([...leasedGenerations(leases)].filter((held) => held.startsWith(prefix)).length === 1) return lease;
    releaseLease(lease);
    await new Promise((resolve) => setTimeout(resolve, Math.random() * LONGEST_PAUSE_MS));
  }
}

function npmCi(dir: string, spec: NpmSpec, env: Env): void {
  const entries = entriesForThisMachine(spec);
  // npm drops what nothing depends on, and the lock has no edges. So each package depends on those directly below it.
  const dependenciesOf = (parent: string) =>
    Object.fromEntries(
      entries
        .filter(({ path }) => path === `${parent}node_modules/${nameAt(path)}`)
        .map((entry) => [nameAt(entry.path), requestFor(entry)]),
    );
  const root = { dependencies: dependenciesOf("") };
  const packages = entries.map((entry) => {
    const { path, version, integrity, resolved } = entry;
    const name = publishedName(entry);
    return [
      path,
      { name, version, integrity, resolved: name ? undefined : resolved, dependencies: dependenciesOf(`${path}/`) },
    ];
  });
  const lock = { lockfileVersion: 3, packages: { "": root, ...Object.fromEntries(packages) } };
  writeFileSync(join(dir, "package.json"), JSON.stringify(root));
  writeFileSync(join(dir, "package-lock.json"), JSON.stringify(lock));
  const failure = `the server \`${spec.server}\` could not be installed`;
  runNpm(["ci", "--ignore-scripts", "--prefer-offline"], dir, env, failure);
}

function requestFor(entry: TreeEntry): string | undefined {
  const name = publishedName(entry);
  return name && name !== nameAt(entry.path) ? `npm:${name}@${entry.version}` : entry.version;
}
