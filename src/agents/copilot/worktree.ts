import { isSameValue } from "../../base/edit/same-value.ts";
import { asRecord, asString } from "../../base/values.ts";
import { formatYaml } from "../../base/yaml.ts";
import { carry, entriesOf, pick, readYamlMapping } from "../../features/worktree/native-files.ts";
import { GENERATED_COMMENT, type NativeFile, type WorktreeTool } from "../../model/agent/worktree.ts";

const FILE = ".github/workflows/copilot-setup-steps.yml";
const JOB = "copilot-setup-steps";
const JOB_KEYS = ["runs-on", "permissions", "services", "snapshot", "timeout-minutes"];
const DEFAULTS = { on: "workflow_dispatch", "runs-on": "ubuntu-latest", permissions: { contents: "read" } };
/** GitHub evaluates `${{` before any shell sees the line. This expression gives those three characters. */
const OPENER = "${{";
const ESCAPED_OPENER = "${{ '${{' }}";
/** What a step does to its own shell, or hands to the next step's. */
const SHELL_STATE = /\b(cd|pushd|export|source|set|unset|exit|exec|trap|GITHUB_ENV|GITHUB_PATH)\b|^\s*(\.\s|\w+=)|&&/m;

const workflow: NativeFile = {
  path: FILE,
  write({ install, own }) {
    const steps = [...[own.steps || []].flat(), ...(install ? [{ run: escapeExpressions(install) }] : [])];
    if (steps.length === 0) return undefined;
    const { on, ...job } = { ...DEFAULTS, ...pick(own, ["on", ...JOB_KEYS]) };
    const jobs = { [JOB]: { ...job, steps: [{ uses: "actions/checkout@v5" }, ...steps] } };
    return `${GENERATED_COMMENT}\n${formatYaml({ name: "Copilot Setup Steps", on, jobs }).replace(/^'on':/m, "on:")}`;
  },
  read(text, lose) {
    const { on, jobs } = carry(readYamlMapping(text, FILE), ["name", "on", "jobs"], "", lose);
    const {
      steps,
      name: _,
      ...job
    } = carry(carry(jobs, [JOB], "jobs", lose)[JOB], ["name", "steps", ...JOB_KEYS], JOB, lose);
    // In a spec, an empty value would bring back the default, and so grant more.
    if (isSameValue(asRecord(asRecord(jobs)[JOB]).permissions, {})) lose("empty `permissions`");
    const scripts = plainScripts(entriesOf(steps, "steps", lose));
    if (!scripts) {
      lose("steps other than a checkout followed by plain `run` steps");
      return {};
    }
    const isManual = [[DEFAULTS.on], { [DEFAULTS.on]: null }].some((form) => isSameValue(form, on));
    const settings = Object.entries({ ...job, on: isManual ? undefined : on }).filter(
      ([key, value]) => !isSameValue(value, asRecord(DEFAULTS)[key]),
    );
    // Each step has a shell of its own, so one that changes its shell cannot share a script with the next.
    const apart = scripts.slice(0, -1).findLastIndex((script) => SHELL_STATE.test(script)) + 1;
    const ownSteps = scripts.slice(0, apart).map((script) => ({ run: escapeExpressions(script) }));
    return { install: scripts.slice(apart).join("\n"), own: { ...Object.fromEntries(settings), steps: ownSteps } };
  },
};

export const copilotWorktree: WorktreeTool = {
  id: "copilot",
  reads: ["install"],
  nativeKeys: ["on", "steps", ...JOB_KEYS],
  files: [workflow],
  check({ own: { steps = [], "timeout-minutes": minutes = 1 } }) {
    const problems = {
      steps: !Array.isArray(steps) && "a list of workflow steps",
      "timeout-minutes":
        !(Number.isInteger(minutes) && Number(minutes) >= 1 && Number(minutes) <= 59) && "from 1 to 59",
    };
    return Object.entries(problems).flatMap(([key, expected]) =>
      expected ? { code: "WORKTREE_TYPE", path: [key], message: `\`x-copilot.${key}\` must be ${expected}` } : [],
    );
  },
};

function escapeExpressions(script: string): string {
  return script.split(OPENER).join(ESCAPED_OPENER);
}

/** `undefined` unless they are a checkout and then steps that only run a script. */
function plainScripts([checkout, ...steps]: unknown[]): string[] | undefined {
  const only = (key: string, step: unknown) =>
    Object.keys(asRecord(step)).every((other) => [key, "name"].includes(other))
      ? asString(asRecord(step)[key])
      : undefined;
  const pieces = steps.map((step) => only("run", step)?.replace(/\n+$/, "").split(ESCAPED_OPENER));
  const isPlain = pieces.every((script) => script?.every((piece) => !piece.includes(OPENER)));
  const isCheckout = only("uses", checkout)?.startsWith("actions/checkout@");
  return isCheckout && isPlain ? pieces.map((script) => script?.join(OPENER) ?? "") : undefined;
}
