import { type Command, Option } from "commander";
import { AgentpackError } from "../../base/errors.ts";
import { plural } from "../../base/text.ts";
import { unique } from "../../base/values.ts";
import { describeFinding, describeSpecWarning, findingToJson } from "../../features/worktree/lint.ts";
import { PROJECT_SPECS } from "../../model/agent/worktree.ts";
import { importWorktree, lintWorktree, refuseWorktreeConflicts, syncWorktree } from "../../ops/worktree/files.ts";
import { cleanUpWorktree, type RunOutcome, setUpWorktree } from "../../ops/worktree/run.ts";
import { findProject } from "../../project/find.ts";
import { refuseIfStrict } from "../../project/strict.ts";
import { examples } from "../help.ts";
import type { Action, Session } from "../session.ts";

interface Flags {
  target?: string[];
  check?: boolean;
  dryRun?: boolean;
  force?: boolean;
  strict?: boolean;
  json?: boolean;
  once?: boolean;
  yes?: boolean;
}

const SKIPPED: Partial<Record<RunOutcome, string>> = {
  "already set up": "This worktree is set up already",
  "main checkout": "This is the main checkout, which --once skips",
};

export function registerWorktree(program: Command, action: Action): void {
  const worktree = program
    .command("worktree")
    .description(`prepare worktrees and sandboxes for every tool, from ${PROJECT_SPECS}/`)
    .addHelpText("after", examples("agentpack worktree sync", "agentpack worktree setup ../feature --once"));
  const target = () =>
    new Option("--target <tools>", "the tools, separated by commas (default: [worktree] targets)").argParser(
      (list, earlier: string[] = []) => [...earlier, ...list.split(/[\s,]+/).filter(Boolean)],
    );

  worktree
    .command("sync")
    .description("generate each tool's worktree configuration from the specs")
    .addOption(target())
    .addOption(new Option("--check", "write nothing; exit 1 if a file differs").conflicts("dryRun"))
    .option("--dry-run", "say what would be written")
    .option("--force", "replace files that were written or edited by hand")
    .option("-y, --yes", "approve the commands that packages bring")
    .action(action(runSync));
  worktree
    .command("import")
    .description("turn a tool's existing worktree configuration into a spec")
    .argument("<tool>", "the tool whose files to read")
    .action(action(runImport));
  worktree
    .command("lint")
    .description("check the specs")
    .addOption(target())
    .option("--strict", "exit 1 on a warning too")
    .option("--json", "print JSON")
    .action(action(runLint));
  worktree
    .command("setup")
    .description("run the set-up commands in a worktree; if one fails, exit with its code")
    .argument("[path]", "the worktree", ".")
    .option("--once", "skip a worktree that is set up, and the main checkout")
    .option("-y, --yes", "approve the commands")
    .action(action(runner("setup", setUpWorktree, "The worktree is set up")));
  worktree
    .command("cleanup")
    .description("run the clean-up commands in a worktree, without removing the worktree")
    .argument("[path]", "the worktree", ".")
    .option("-y, --yes", "approve the commands")
    .action(action(runner("cleanup", cleanUpWorktree, "The worktree is cleaned up")));
}

async function runSync({ context, options, consent, print }: Session, flags: Flags): Promise<void> {
  const { info, warn } = context.reporter;
  const project = findProject(context, options, "any");
  const writes = !flags.check && !flags.dryRun;
  if (writes) refuseIfStrict(project, "worktree sync", "Leave out --strict-external");
  const { tools, hasSpecs, changes, notes, warnings } = await syncWorktree(context, project, {
    mode: options.mode,
    targets: flags.target,
    force: flags.force,
    consent: writes ? consent(flags.yes) : undefined,
  });
  for (const finding of warnings) warn(describeSpecWarning(finding));
  for (const note of notes) info(`note: ${note}`);

  const differing = unique([...changes.writes, ...changes.conflicts].map(({ file }) => file));
  if (flags.check && differing.length > 0) {
    throw new AgentpackError("WORKTREE_DRIFT", ["these files differ from the specs", ...differing].join("\n  "), {
      hint: "Run `agentpack worktree sync`, and commit the result",
    });
  }
  refuseWorktreeConflicts(changes);
  const [written, removed] = writes ? ["wrote", "removed"] : ["would write", "would remove"];
  print(...changes.writes.map(({ file, bytes }) => `${bytes ? written : removed} ${file}`));
  if (differing.length > 0 && writes)
    info(`${plural(differing.length, "file")} changed. They are meant to be committed`);
  else if (differing.length > 0) info("Nothing was written");
  else if (hasSpecs) info(`The files of ${tools.join(", ")} are current`);
  else info(`There is no spec in ${PROJECT_SPECS}/. Write one, or run \`agentpack worktree import <tool>\``);
}

async function runImport({ context, options }: Session, tool: string): Promise<void> {
  const { info } = context.reporter;
  const project = findProject(context, options, "any");
  refuseIfStrict(project, "worktree import", "Leave out --strict-external");
  const { file, from, notes, isEnabled } = await importWorktree(context, project, tool);
  for (const note of notes) info(`note: ${note}`);
  info(`Wrote ${file} from ${from.join(" and ")}`);
  info(`Next: ${isEnabled ? "" : `add ${tool} to [worktree] targets, and run `}agentpack worktree sync`);
}

async function runLint({ context, options, print, printJson }: Session, flags: Flags): Promise<number> {
  const project = findProject(context, options, "any");
  const findings = await lintWorktree(context, project, { mode: options.mode, targets: flags.target });
  const errors = findings.filter(({ severity }) => severity === "error").length;
  const warnings = findings.length - errors;
  if (flags.json) printJson({ findings: findings.map(findingToJson), errors, warnings });
  else {
    print(...findings.map(describeFinding));
    context.reporter.info(`${plural(errors, "error")}, ${plural(warnings, "warning")}`);
  }
  return errors > 0 || (flags.strict && warnings > 0) ? 1 : 0;
}

function runner(key: string, operation: typeof setUpWorktree, success: string) {
  return async ({ context, options, consent }: Session, path: string, { once, yes }: Flags): Promise<void> => {
    const outcome = await operation(context, path, { ...options, once, consent: consent(yes) });
    const nothing = `Nothing to run: no spec has \`${key}\`, except perhaps one for a single tool`;
    context.reporter.info(outcome === "done" ? success : (SKIPPED[outcome] ?? nothing));
  };
}
