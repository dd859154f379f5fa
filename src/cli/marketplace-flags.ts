// `--<target>-marketplace`, for each build target that writes a marketplace only on request.
import { Option } from "commander";
import { AGENTS } from "../agents/registry.ts";
import type { Agent } from "../model/agent/agent.ts";

const TARGETS = AGENTS.filter(({ hasOptionalMarketplace }) => hasOptionalMarketplace);

export function marketplaceOptions(): Option[] {
  return TARGETS.map(optionOf);
}

/** The targets whose flag is given. */
export function chosenMarketplaces(flags: object): string[] {
  return TARGETS.filter((agent) => optionOf(agent).attributeName() in flags).map(({ id }) => id);
}

function optionOf({ id, title }: Agent): Option {
  return new Option(`--${id}-marketplace`, `make the build output a ${title} marketplace too`);
}
