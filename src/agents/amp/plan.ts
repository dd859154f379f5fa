import type { Setup } from "../../model/agent/agent.ts";
import type { Draft, Launch } from "../../model/agent/plan.ts";
import { commandAsSkill, ruleAsSkill, subagentAsSkill } from "../../pipeline/plan/as-skills.ts";
import { rulesThatApply } from "../../pipeline/plan/rules.ts";
import { expandsIn, prepareServers, type ServerSupport } from "../../pipeline/plan/servers.ts";
import { placeSkills, type SkillFormat } from "../../pipeline/plan/skills.ts";
import { type Additions, type Outline, privateSettings } from "./settings.ts";

export interface AmpSetup extends Setup {
  /** The user's settings. */
  file: string;
  outline?: Outline;
  projectSetsSkillPath: boolean;
}

export const SERVERS_FLAG = "--mcp-config";
/** Names the file of our `Additions`, for a launch that has to make them to other settings. */
export const ADDITIONS_VARIABLE = "AGENTPACK_AMP_ADDITIONS";

const SKILLS: SkillFormat = { dir: "skills", explicitOnly: false };
const SERVERS: ServerSupport = { understands: expandsIn("env", "headers", "url"), sse: true };
const EJECT = "`agentpack eject amp`";

export function planAmp(draft: Draft, setup: AmpSetup): Launch {
  placeSkills(draft, SKILLS);
  for (const command of draft.items.command) commandAsSkill(draft, command, SKILLS);
  for (const subagent of draft.items.subagent) subagentAsSkill(draft, subagent, SKILLS);
  for (const rule of draft.items.rule) ruleAsSkill(draft, rule, SKILLS);

  const additions: Additions = {
    skillDir: draft.has(SKILLS.dir) ? draft.path(SKILLS.dir) : undefined,
    keepAttribution: draft.keepAttribution,
  };
  return {
    args: serverArguments(draft),
    env: { [ADDITIONS_VARIABLE]: draft.writeJson("additions.json", additions) },
    home: setup.outline && privateSettings(setup.file, setup.outline, additions),
    warnings: [...reportWhatNeedsEject(draft), ...reportHiddenSkills(draft, setup)],
  };
}

export function serverEntries(draft: Draft): [name: string, entry: object][] {
  return prepareServers(draft, SERVERS).map(({ name, definition: server }) => [
    name,
    server.transport === "stdio"
      ? { command: server.command, args: server.args, env: server.env }
      : { url: server.url, headers: server.headers },
  ]);
}

function serverArguments(draft: Draft): string[] {
  const servers = serverEntries(draft);
  return servers.length > 0 ? [SERVERS_FLAG, draft.writeJson("mcp.json", Object.fromEntries(servers))] : [];
}

/** Amp loads plugins and instructions only from the project and from the user's own folder. */
function reportWhatNeedsEject(draft: Draft): string[] {
  const { hook: hooks, subagent: subagents } = draft.items;
  const rules = rulesThatApply(draft, "always", "files");
  for (const hook of hooks) draft.skip(hook, `Amp takes no hooks at launch; ${EJECT} delivers them`);
  for (const item of [...subagents, ...rules]) draft.degrade(item, `${EJECT} delivers it in full`);
  const losses = [
    ...(hooks.length > 0 ? ["hooks do not run"] : []),
    ...(subagents.length > 0 ? ["subagents are skills without tool limits"] : []),
    ...(rules.length > 0 ? ["rules apply only when the model loads them"] : []),
  ];
  return losses.length > 0 ? [`in Amp, ${losses.join(", ")}. Run ${EJECT} to get them in full`] : [];
}

function reportHiddenSkills(draft: Draft, { file, outline, projectSetsSkillPath }: AmpSetup): string[] {
  if (!draft.has(SKILLS.dir) || (outline && !projectSetsSkillPath)) return [];
  const reason = outline
    ? `the project's \`amp.skills.path\` replaces the one that brings skills to Amp; remove it, or run ${EJECT}`
    : `${file} does not hold valid settings, so Amp gets no skills; correct it`;
  const { skill, command, subagent, rule } = draft.items;
  for (const item of [...skill, ...command, ...subagent, ...rule]) draft.skip(item, reason);
  return [reason];
}
