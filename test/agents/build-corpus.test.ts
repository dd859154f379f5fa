import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { inParallel } from "../../src/base/parallel.ts";
import { buildPlugin } from "../../src/ops/build.ts";
import { corpusPackages, describeCorpus, omittedFiles, unpackCatalog } from "../rig/corpus.ts";
import { json, REPOSITORY } from "../rig/files.ts";
import { start } from "../rig/user.ts";
import { eachAgent } from "./rig/fixtures.ts";

const MANIFEST = ".claude-plugin/plugin.json";
/** Each reason for a refusal, with the way to see in the source that it is true. */
const REFUSALS = [
  [/has no plugin manifest$/, ({ dir }) => !readdirSync(dir).some((name) => /plugin(\.json)?$/.test(name))],
  [/reserves the name `(.+)`/, ({ dir }, name) => manifestIn(dir).name === name && name.startsWith("claude-")],
  [
    /names (\S+), which is not among the plugin's files$/,
    ({ catalog, path }, file) => omittedFiles(catalog).some((omitted) => omitted.path === `${path}/${file}`),
  ],
];

describeCorpus("published plugins", () => {
  eachAgent(
    (test) => {
      test("build and pass `claude plugin validate`, or rightly fail", async ({ agent, scratch, user }) => {
        const env = { ...user.env, ...agent.env };
        const context = { cwd: scratch, env, program: { version: "0.0.0", dir: join(REPOSITORY, "dist") } };
        const faults = [];
        let passed = 0;

        await inParallel(corpusPackages(), 3, async ({ catalog, path, module }) => {
          const dir = join(unpackCatalog(catalog), path);
          const output = join(scratch, "roots", module);
          let errors = await errorsOf(context, dir, output);
          if (errors.includes(`${MANIFEST} has no \`version\``)) {
            errors = await errorsOf(context, withVersion(dir, join(scratch, "sources", module)), output);
          }
          for (const error of errors) if (!isRight(error, { catalog, path, dir })) faults.push(`${module}: ${error}`);
          if (errors.length > 0) return;

          const args = ["plugin", "validate", join(output, MANIFEST)];
          const { exitCode, stdout, stderr } = await start(agent.executable, args, { cwd: scratch, env }).done;
          if (exitCode === 0) passed++;
          else faults.push(`${module}: ${stdout}${stderr}`);
        });

        expect(faults).toEqual([]);
        expect(passed).toBe(164);
      });
    },
    ["claude"],
  );
});

async function errorsOf(context, dir, output) {
  const { findings } = await buildPlugin(context, dir, { targets: ["claude"], output });
  return findings.filter(({ severity }) => severity === "error").map(({ message }) => message);
}

function isRight(error, source) {
  return REFUSALS.some(([pattern, isTrue]) => pattern.test(error) && isTrue(source, pattern.exec(error)[1]));
}

/** A copy that does as the diagnostic says. */
function withVersion(dir, copy) {
  expect(manifestIn(dir)).not.toHaveProperty("version");
  cpSync(dir, copy, { recursive: true });
  writeFileSync(join(copy, MANIFEST), json({ ...manifestIn(dir), version: "1.0.0" }));
  return copy;
}

function manifestIn(dir) {
  return JSON.parse(readFileSync(join(dir, MANIFEST), "utf8"));
}
