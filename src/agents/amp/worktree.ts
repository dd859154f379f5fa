import { isRecord } from "../../base/values.ts";
import { formatYaml } from "../../base/yaml.ts";
import { carry, installScript, pick, readYamlMapping } from "../../features/worktree/native-files.ts";
import { GENERATED_COMMENT, type NativeFile, type WorktreeTool } from "../../model/agent/worktree.ts";

const SERVICES = ".amp/services.yaml";
const SERVICE_NAME = /^[a-z0-9][a-z0-9-]{0,31}$/;
const OPTIONS = ["cwd", "port", "env", "health", "portal", "portals", "review", "platforms"];

const services: NativeFile = {
  path: SERVICES,
  write({ terminals }) {
    if (terminals.length === 0) return undefined;
    const entries = terminals.map((terminal) => [terminal.name, pick(terminal, ["command", ...OPTIONS])]);
    return `${GENERATED_COMMENT}\n${formatYaml({ services: Object.fromEntries(entries) })}`;
  },
  read(text, lose) {
    const { services = {} } = carry(readYamlMapping(text, SERVICES), ["services"], "", lose);
    if (!isRecord(services)) lose("`services`");
    const full = Object.entries(isRecord(services) ? services : {}).map(([name, service]) => ({
      name,
      ...carry(service, ["command", ...OPTIONS], `services.${name}`, lose),
    }));
    const hasOptions = full.some((terminal) => OPTIONS.some((key) => key in terminal));
    const terminals = full.map((terminal) => pick(terminal, ["name", "command"]));
    return { terminals, own: { terminals: hasOptions ? full : undefined } };
  },
};

export const ampWorktree: WorktreeTool = {
  id: "amp",
  reads: ["install", "terminals", ...OPTIONS.map((key) => `terminals.${key}`)],
  files: [installScript(".agents/setup", "#!/usr/bin/env bash"), services],
  check: ({ terminals }) =>
    terminals.flatMap(({ name }, index) =>
      !name || SERVICE_NAME.test(name)
        ? []
        : {
            code: "WORKTREE_SERVICE_NAME",
            path: ["terminals", index, "name"],
            message: `Amp rejects the name \`${name}\`. Use up to 32 lower-case letters, digits and inner hyphens`,
          },
    ),
};
