// `install` without `--from`: applies the project's templates to an agent's own settings, or checks them for drift.

import { join, relative, resolve } from "node:path";
import { AGENTS, requireAgent } from "../agents/registry.ts";
import { isSameValue } from "../base/edit/same-value.ts";
import { AgentpackError, attempt, usageError } from "../base/errors.ts";
import { withFileLock } from "../base/file-lock.ts";
import { isWithin } from "../base/paths.ts";
import { shellLine } from "../base/shell.ts";
import { runAgentCommand } from "../features/settings/agent-command.ts";
import { applyPlan } from "../features/settings/apply.ts";
import {
  changesFile,
  describePlan,
  planWarnings,
  type Section,
  unlistedRequirements,
  withoutLogin,
} from "../features/settings/describe.ts";
import { placeOfDestination } from "../features/settings/documents.ts";
import { driftRows, type Row } from "../features/settings/drift.ts";
import { inMainCheckout } from "../features/settings/paths.ts";
import { type Fetch, fetchable, neededFetches, type Plan, planSettings, problemOf } from "../features/settings/plan.ts";
import { builtPlugins, lockFile } from "../features/settings/receipts.ts";
import type { Agent } from "../model/agent/agent.ts";
import type { Installed, SettingsLocation } from "../model/agent/settings.ts";
import type { Context } from "../model/context.ts";
import { userDirectory } from "../model/home.ts";
import type { Project } from "../model/project.ts";
import { findAgent } from "../pipeline/launch/start.ts";

export interface SettingsOptions {
  scope?: string;
  keepExtra?: boolean;
  fetch?: boolean;
}

/** All that is known before anything is written. */
export interface Proposal {
  agent: Agent;
  plan: Plan;
  rows: Row[];
  sections: Section[];
  notes: string[];
  /** Absent if the agent's command was not found. */
  executable?: string;
  fetches: Fetch[];
}

/** Gives nothing if the project has no template for that agent and scope. */
export async function proposeSettings(
  context: Context,
  project: Project,
  agentName: string,
  options: SettingsOptions,
): Promise<Proposal | undefined> {
  const agent = requireAgent(agentName);
  const draft = planSettings(await requestFor(context, project, agent, options));
  if (!draft.merge && draft.wholeFiles.length === 0) return undefined;

  const executable = findAgent(agent.commandLine, context.env, context.cwd);
  const installed = listInstalled(context, { agent, plan: draft, executable });
  // An agent may bring its settings up to date whenever it starts.
  const plan = planSettings(draft.request);
  const { merge } = plan;
  for (const warning of planWarnings(plan)) context.reporter.warn(warning);
  const fetches = merge && options.fetch !== false ? neededFetches(merge, installed ?? []) : [];
  const commands = fetches.map(({ args }) => ({ text: commandLine(agent, args), needsConsent: true }));
  const sections = [
    ...describePlan(plan),
    ...(executable && commands.length > 0 ? [{ title: "Commands to run", steps: commands }] : []),
  ];
  return { agent, plan, rows: driftRows(plan, installed), sections, notes: await notesOn(plan), executable, fetches };
}

/** Before any question is asked, and before the agent's own commands write to the same files. */
export function refuseUnsafeLinks({ plan: { request, merge, wholeFiles } }: Proposal): void {
  for (const file of [merge, ...wholeFiles]) if (file) placeOfDestination(request.site, file.destination);
}

/** Gives a line for each entry that could not be installed. */
export function installSettings(context: Context, proposal: Proposal, options: SettingsOptions): Promise<string[]> {
  const { agent, plan, executable, fetches } = proposal;
  return withFileLock(lockFile(context.home, plan.request.site.folder), () => {
    refuseIfOutdated(plan);
    const failures = new Map<string, string>();
    const fetch = (program: string) => () => {
      for (const { entry, args } of fetches) {
        context.reporter.info(`Running ${commandLine(agent, args)}`);
        const failure = attempt(() => run(context, plan.request.site, program, args));
        if (failure instanceof AgentpackError) failures.set(entry.label, failure.message);
      }
    };
    applyPlan(plan, context.reporter, executable && fetches.length > 0 ? fetch(executable) : undefined);
    if (!executable && fetches.length > 0) warnOfMissingAgent(context, proposal);

    // An agent may report success for a plugin that it cannot load.
    const hasChanged = plan.merge && (fetches.length > 0 || changesFile(plan.merge));
    const installed = hasChanged && options.fetch !== false ? listInstalled(context, proposal) : undefined;
    for (const { entry } of installed && plan.merge ? fetchable(plan.merge) : []) {
      const problem = problemOf(entry, installed ?? []);
      if (problem && !failures.has(entry.label)) failures.set(entry.label, problem);
    }
    return [...failures].map(([label, problem]) => withoutLogin(`${label}: ${problem}`));
  });
}

export function warnOfRequirements({ reporter }: Context, { plan: { merge } }: Proposal): void {
  for (const warning of merge ? unlistedRequirements(merge) : []) reporter.warn(warning);
}

async function requestFor({ env, cwd, home }: Context, { workspace }: Project, agent: Agent, options: SettingsOptions) {
  const settings = await agent.settings?.();
  if (!settings) {
    const able = AGENTS.filter((other) => other.settings).map(({ id }) => id);
    throw usageError(
      `settings templates are not supported for ${agent.title}`,
      `They are for ${able.join(", ")}. A built plugin needs --from; to fetch the project's packages, run \`agentpack install\` with no agent`,
    );
  }
  const { scope = "user", keepExtra = false } = options;
  if (scope !== "user" && scope !== "project")
    throw usageError(`a template has no scope \`${scope}\``, "Use one of: user, project");
  const place = { scope, userDir: userDirectory(env), workspace, env };
  const folder = scope === "user" ? resolve(cwd, settings.userFolder(place)) : join(workspace, settings.projectFolder);
  const site: SettingsLocation = { ...place, scope, folder };
  const built = builtPlugins(home, agent.id)
    .filter((plugin) => plugin.scope === scope && (scope === "user" || isWithin(workspace, plugin.folder)))
    .flatMap((plugin) => settings.plugins?.entryOf(plugin) ?? []);
  const project = scope === "user" ? inMainCheckout(workspace, env) : workspace;
  return { agent: agent.id, settings, site, project, home, built, keepExtra };
}

async function notesOn({ request: { settings, site }, merge }: Plan): Promise<string[]> {
  if (!merge || !changesFile(merge)) return [];
  const notes = settings.notes?.(merge.rules.template, site) ?? [];
  if (site.scope === "user") return notes;
  const file = relative(site.workspace, merge.destination.path).replaceAll("\\", "/");
  for (const other of AGENTS) {
    if ((await other.settings?.())?.alsoReads === file)
      notes.push(`${other.title} also loads the extensions in ${file}`);
  }
  return notes;
}

/** A question may stay open for long, and the answer was about the files as they were. */
function refuseIfOutdated(plan: Plan): void {
  const filesOf = ({ merge, wholeFiles }: Plan) => [merge, ...wholeFiles].map((file) => file?.destination);
  if (isSameValue(filesOf(plan), filesOf(planSettings(plan.request)))) return;
  throw new AgentpackError("SETTINGS_CHANGED", "the settings changed after the plan was made; nothing was written", {
    hint: "Run the command again",
  });
}

/** Gives nothing if the agent is not there, or does not answer. */
function listInstalled(
  context: Context,
  { agent, plan, executable }: Pick<Proposal, "agent" | "plan" | "executable">,
): Installed[] | undefined {
  const { settings, site } = plan.request;
  const entries = plan.merge ? fetchable(plan.merge).map(({ entry }) => entry) : [];
  if (!executable || entries.length === 0) return undefined;
  const offline = { ...context, env: { ...context.env, ...settings.offlineEnv } };
  const answer = attempt(() => settings.installed(entries, site, (args) => run(offline, site, executable, args)));
  if (!(answer instanceof AgentpackError)) return answer;
  context.reporter.warn(`${agent.title} did not list its extensions: ${withoutLogin(answer.message)}`);
  return undefined;
}

function warnOfMissingAgent({ reporter }: Context, { agent, fetches }: Proposal): void {
  const problem = `${agent.title} was not found, so nothing was fetched. Install it ${agent.commandLine.install}`;
  const commands = fetches.map(({ args }) => commandLine(agent, args));
  reporter.warn([`${problem}, then run this command again, or:`, ...commands].join("\n  "));
}

function run(context: Context, { scope, workspace }: SettingsLocation, executable: string, args: string[]): string {
  const cwd = scope === "project" ? workspace : context.cwd;
  const { succeeded, stdout, output } = runAgentCommand({ ...context, cwd }, executable, args);
  if (succeeded) return stdout;
  throw new AgentpackError("AGENT_FAILED", output || "the command failed without a word");
}

function commandLine({ commandLine: { executable } }: Agent, args: string[]): string {
  return shellLine([executable, ...args.map(withoutLogin)]);
}
