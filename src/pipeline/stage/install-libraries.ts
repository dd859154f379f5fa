// Installs the npm dependencies of packages. Do it before their trees are staged: a link's stamp covers its target.

import { join } from "node:path";
import { AgentpackError } from "../../base/errors.ts";
import { inParallel } from "../../base/parallel.ts";
import { type Stamp, stampOf } from "../../base/stamps.ts";
import { listSome } from "../../base/text.ts";
import type { Delivery } from "../../model/agent/plan.ts";
import type { Context } from "../../model/context.ts";
import { noteHolder } from "../npm-install/holders.ts";
import { installTree } from "../npm-install/install.ts";
import { readInstalled } from "../npm-install/installed.ts";
import type { Stage } from "./generation.ts";
import { type InstallOptions, inAHurry } from "./install-servers.ts";
import type { NpmInstall } from "./npm-install.ts";

const PARALLEL_PACKAGES = 4;

type Options = Pick<InstallOptions, "isStrict">;

/** Gives the stamps that hold for as long as every install is complete and unchanged. */
export async function installLibraries({ context, inventory }: Stage, options: Options = {}): Promise<Stamp[]> {
  const hurried = inAHurry(context);
  const stamps: Stamp[][] = [];
  await inParallel(inventory.packages, PARALLEL_PACKAGES, async ({ npmInstall, source }) => {
    if (!npmInstall) return;
    noteHolder(npmInstall.place, source.contentHash);
    stamps.push(await installOne(hurried, npmInstall, options));
  });
  return stamps.flat();
}

/** A plan counts on the libraries. This corrects its rows by what is installed now. */
export function withLibraryState({ inventory }: Stage, report: Delivery[]): Delivery[] {
  const losses = new Map(
    inventory.packages.map(({ module, npmInstall }) => [module, npmInstall && lossOf(npmInstall)]),
  );
  return report.map((row) => {
    const loss = row.kind === "library" && losses.get(row.package);
    return loss ? { ...row, outcome: "degraded", notes: [loss], losses: [loss] } : row;
  });
}

function lossOf({ place }: NpmInstall): string | undefined {
  const installed = readInstalled(place);
  if (!installed) return "not installed; `agentpack sync` installs it, or says why it cannot";
  return installed.unbuilt.length > 0 ? describeUnbuilt(installed.unbuilt) : undefined;
}

function describeUnbuilt(packages: string[]): string {
  return `the install scripts of ${listSome(packages)} were not run, so a native addon there may not load`;
}

async function installOne(context: Context, { spec, place }: NpmInstall, { isStrict }: Options): Promise<Stamp[]> {
  try {
    const isNew = !readInstalled(place);
    const { files, folders, unbuilt } = await installTree(context, spec);
    if (isNew && unbuilt.length > 0) context.reporter.warn(`${spec.module}: ${describeUnbuilt(unbuilt)}`);
    // Nothing stands between a hook and its libraries as the runner does for a server, so the launch watches each file.
    return [
      ...files.map(([path, signature]): Stamp => [join(place.dir, path), signature]),
      ...folders.map(([path]) => stampOf(join(place.dir, path))),
    ];
  } catch (error) {
    if (!(error instanceof AgentpackError) || (isStrict && error.code === "INTEGRITY_MISMATCH")) throw error;
    context.reporter.warn(`the npm dependencies of \`${spec.module}\` are not installed: ${error.message}`);
    // A stamp that never holds makes the next launch try again.
    return [[place.dir, ""]];
  }
}
