// What `install` prints and asks when it applies a template.
import { requireAgent } from "../agents/registry.ts";
import { AgentpackError } from "../base/errors.ts";
import { plural, printable } from "../base/text.ts";
import { groupBy } from "../base/values.ts";
import { templatePath } from "../features/settings/documents.ts";
import { isDrift } from "../features/settings/drift.ts";
import { SETTINGS_FILE } from "../features/settings/plan.ts";
import {
  installSettings,
  type Proposal,
  proposeSettings,
  refuseUnsafeLinks,
  type SettingsOptions,
  warnOfRequirements,
} from "../ops/install-settings.ts";
import { findProject } from "../project/find.ts";
import { refuseIfStrict } from "../project/strict.ts";
import type { Session } from "./session.ts";
import { formatTable } from "./table.ts";

export interface TemplateFlags extends SettingsOptions {
  dryRun?: boolean;
  check?: boolean;
  yes?: boolean;
  json?: boolean;
}

const UNREADABLE = 2;

export async function runTemplates(session: Session, agent: string, flags: TemplateFlags): Promise<number> {
  const { context } = session;
  const project = findProject(context, session.options, "any");
  if (flags.scope === "project" && !flags.check && !flags.dryRun)
    refuseIfStrict(project, "install --scope project", "Leave out --strict-external, or use --scope user");
  const proposal = await proposeSettings(context, project, agent, flags).catch((error: unknown) => {
    if (!flags.check || !(error instanceof AgentpackError)) throw error;
    throw new AgentpackError(error.code, error.message, { hint: error.hint, exitCode: UNREADABLE });
  });
  if (flags.json) session.printJson(proposal?.rows ?? []);
  if (!proposal) {
    const template = templatePath(requireAgent(agent).id, SETTINGS_FILE);
    context.reporter.info(`Nothing to apply: there is no template ${template} in ${project.workspace}`);
    context.reporter.info("To fetch the project's packages, run `agentpack install` with no agent");
    return 0;
  }
  if (flags.check) return check(session, proposal, flags);
  await install(session, proposal, flags);
  return 0;
}

function check({ context, print }: Session, proposal: Proposal, { json, keepExtra = false }: TemplateFlags): number {
  const { agent, rows, plan } = proposal;
  for (const [file, own] of json ? [] : groupBy(rows, (row) => row.file)) {
    const cells = own.map(({ state, key, entry }) => [state, key ?? "the whole file", entry ?? ""].map(oneLine));
    print(file, ...formatTable(cells).map((line) => `  ${line}`));
  }
  warnOfRequirements(context, proposal);
  const drift = rows.filter((row) => isDrift(row, keepExtra)).length;
  const command = `agentpack install ${agent.id}${plan.request.site.scope === "user" ? "" : " --scope project"}`;
  context.reporter.info(
    drift === 0
      ? `The settings of ${agent.title} match the template`
      : `${plural(drift, "difference")} from the template. Run \`${command}\``,
  );
  return drift === 0 ? 0 : 1;
}

async function install(session: Session, proposal: Proposal, flags: TemplateFlags): Promise<void> {
  const { context, terminal } = session;
  const { agent, sections, notes } = proposal;
  const lines = [
    ...sections.flatMap(({ title, steps }) => [title, ...steps.map(({ text }) => `  ${oneLine(text)}`)]),
    ...notes.map((note) => `note: ${note}`),
  ];
  if (flags.json) terminal.stderr(lines.map((line) => `${printable(line)}\n`).join(""));
  else session.print(...lines);
  if (flags.dryRun) {
    warnOfRequirements(context, proposal);
    context.reporter.info("Dry run: nothing was written");
    return;
  }

  refuseUnsafeLinks(proposal);
  if (sections.some(({ steps }) => steps.some(({ needsConsent }) => needsConsent))) confirm(session, flags);
  const failures = await installSettings(context, proposal, flags);
  warnOfRequirements(context, proposal);
  if (failures.length > 0) {
    const problem = `the settings were written, but ${plural(failures.length, "extension")} could not be installed`;
    const indented = failures.map((failure) => failure.replaceAll("\n", "\n    "));
    throw new AgentpackError("AGENT_FAILED", [problem, ...indented].join("\n  "), {
      hint: `Fix the template or the problem that ${agent.title} reports, then run the command again`,
    });
  }
  context.reporter.info(`The settings of ${agent.title} match the template`);
}

function confirm({ consent }: Session, flags: TemplateFlags): void {
  const { yes, ask } = consent(flags.yes);
  if (yes || /^y(es)?$/i.test(ask?.("Apply this plan? [y/N] ").trim() ?? "")) return;
  throw new AgentpackError("NOT_APPROVED", "the plan was not confirmed; nothing was written", {
    hint: ask
      ? "To keep extensions that you added yourself, use --keep-extra"
      : "Read the plan, then run the command again with --yes",
  });
}

/** A template's text cannot pose as a line of ours. */
function oneLine(text: string): string {
  return text.replaceAll("\n", "\\n");
}
