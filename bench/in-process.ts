import { join } from "node:path";
import { requireAgent } from "../src/agents/registry.ts";
import { removeTree } from "../src/base/files.ts";
import { locateHome } from "../src/model/home.ts";
import { openStage } from "../src/ops/sync.ts";
import { releaseLease, takeLease } from "../src/pipeline/launch/leases.ts";
import { findChange, readRecord, recordDirectory } from "../src/pipeline/launch/record.ts";
import { applyGeneration } from "../src/pipeline/stage/apply.ts";
import { surveyFor } from "../src/pipeline/stage/generation.ts";
import { trackReads } from "../src/pipeline/stage/tracked-reads.ts";
import { findProject } from "../src/project/find.ts";
import { changeProject } from "../src/project/transaction.ts";
import { listFiles, REPOSITORY } from "../test/rig/files.ts";
import { readJson, readText } from "../test/rig/stand-in.ts";
import { shopWith } from "./launch.ts";
import { amountRow, ensure, execute, race } from "./measure.ts";

const ROUNDS = 101;
const silent = () => {};

export async function inProcess({ newShop }) {
  const { agentpack, user, project } = await shopWith(newShop, "acme/usual");
  await execute(agentpack("codex"));
  const { env } = user;
  const home = locateHome(env, project.dir);
  const file = join(
    recordDirectory(home),
    listFiles(recordDirectory(home)).find((name) =>
      readText(join(recordDirectory(home), name)).includes('"agent":"codex"'),
    ),
  );
  const record = readJson(file);
  const isCurrent = (change) => ensure(change === undefined, `${change} changed`);

  const warm = await race(ROUNDS, {
    fingerprint: { run: () => findChange(record, env), check: isCurrent },
    setUp: {
      run() {
        const read = readRecord({ key: record.key, file });
        releaseLease(takeLease(read.leaseDir, read.generation));
        return findChange(read, env);
      },
      check: isCurrent,
    },
  });

  const program = { version: "0", build: "0", dir: join(REPOSITORY, "dist"), node: process.execPath };
  const context = { cwd: project.dir, env, home, program, reporter: { info: silent, warn: silent, debug: silent } };
  const { cold } = await changeProject(context, findProject(context, {}), {}, (state) =>
    race(ROUNDS, {
      cold: {
        run() {
          const stage = openStage(context, state);
          return applyGeneration(stage, surveyFor(stage, requireAgent("codex"), trackReads(context, project.dir)), {});
        },
        check: ({ generation }) => removeTree(generation.dir),
      },
    }),
  );
  return [
    amountRow("In process: the input fingerprint", warm.fingerprint, "ms", 1),
    amountRow("In process: a warm Codex set-up", warm.setUp, "ms", 1),
    amountRow("In process: a cold Codex set-up from a verified store", cold, "ms", 20),
  ];
}
