// Codex runs a hook only once the user has reviewed it, and keeps a hash of what they saw in their configuration.
import { sha256 } from "../../base/hash.ts";
import { asRecord, asString } from "../../base/values.ts";
import { BUNDLE } from "../../model/agent/agent.ts";
import type { HookEntry } from "../../pipeline/plan/hook-files.ts";

/**
 * A plugin of their own. A review also covers every file of the hooks' plugin, so a changed skill would void it, and
 * with a link among those files no hook runs at all.
 */
export const HOOKS_PLUGIN = `${BUNDLE}-hooks`;
export const HOOKS_FILE = "hooks/hooks.json";

/** The entries of `[hooks.state]` that are about a bundle of ours. */
export type Reviews = Record<string, { hash?: string; isDisabled: boolean }>;

export function readReviews(config: Record<string, unknown>): Reviews {
  const ours = Object.entries(asRecord(asRecord(config.hooks).state)).filter(([key]) =>
    key.startsWith(`${HOOKS_PLUGIN}@`),
  );
  return Object.fromEntries(
    ours.map(([key, state]) => {
      const { trusted_hash: hash, enabled } = asRecord(state);
      return [key, { hash: asString(hash), isDisabled: enabled === false }];
    }),
  );
}

/** `entry` is the only one for its event, so it is handler 0 of group 0. */
export function standingOf(
  entry: HookEntry,
  stableName: string,
  reviews: Reviews,
): "trusted" | "unreviewed" | "disabled" {
  const event = entry.event.replace(/\B[A-Z]/g, "_$&").toLowerCase();
  const review = reviews[`${HOOKS_PLUGIN}@${stableName}:${HOOKS_FILE}:${event}:0:0`];
  if (review?.isDisabled) return "disabled";
  return review?.hash === hashOf(event, entry) ? "trusted" : "unreviewed";
}

/** Of JSON with its defaults filled in and its keys sorted. */
function hashOf(event: string, { matcher, handler: { command, timeout, type } }: HookEntry): string {
  const identity = { event_name: event, hooks: [{ async: false, command, timeout, type }], matcher };
  return `sha256:${sha256(JSON.stringify(identity))}`;
}
