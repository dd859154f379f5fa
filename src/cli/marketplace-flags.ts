// `--<target>-marketplace`, for each build target that writes a marketplace only on request.
import { Option } from "commander";
import { AGENTS } from "../agents/registry.ts";
import type { Agent } from "../model/agent/agent.ts";

const TARGETS = AGENTS.filter(({ hasOptionalMarketplace }) => hasOptionalMarketplace);

export function marketplaceOptions(describe: (title: string) => string): Option[] {
  return TARGETS.map((agent) => optionOf(agent, describe(agent.title)));
}

/** The targets whose flag is given. */
export function chosenMarketplaces(flags: object): string[] {
  return TARGETS.filter((agent) => optionOf(agent).attributeName() in flags).map(({ id }) => id);
}

function optionOf({ id }: Agent, description?: string): Option {
  return new Option(`--${id}-marketplace`, description);
}
