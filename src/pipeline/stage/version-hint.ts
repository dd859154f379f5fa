import semver from "semver";
import type { Exit } from "../../base/foreground.ts";
import type { Agent } from "../../model/agent/agent.ts";
import type { Context } from "../../model/context.ts";
import { askVersion } from "./agent-version.ts";

/** A program that refuses a flag ends at once, with one of these. */
const USAGE_STATUSES = [1, 2];
const AT_ONCE_MS = 5000;

export function mayHaveRefusedFlags({ code }: Exit, elapsedMs: number): boolean {
  return USAGE_STATUSES.includes(code ?? 0) && elapsedMs < AT_ONCE_MS;
}

/** Says so if the agent is older than the version that our flags are known to work with. */
export function warnIfOutdated(
  { env, reporter }: Context,
  { title, oldestKnownVersion, commandLine }: Agent,
  executable: string,
): boolean {
  const [installed, known] = [askVersion(executable, env), oldestKnownVersion].map((text) =>
    semver.coerce(text, { loose: true }),
  );
  if (!installed || !known || semver.gte(installed, known)) return false;
  reporter.warn(
    `${title} ${installed} may lack a flag that agentpack passes, which is known from ${oldestKnownVersion}. Update it ${commandLine.install}`,
  );
  return true;
}
