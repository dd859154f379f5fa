import { plural } from "../../base/text.ts";
import { unique } from "../../base/values.ts";
import type { Agent } from "../../model/agent/agent.ts";
import { type Finding, type Policy, severityUnder } from "../../model/findings.ts";
import type { Transcript } from "./interview.ts";

export function findingsOf(agent: Agent, transcript: Transcript, policy: Policy): Finding[] {
  const { failure, staged, unread, coverage, properties } = transcript;
  const [target, severity] = [agent.id, severityUnder(policy)];
  if (failure) {
    const remedy =
      transcript.termination.status === "timed_out"
        ? "Allow more time with --timeout"
        : `Check that \`${agent.commandLine.executable}\` starts with an empty home`;
    return [{ code: "PROBE_FAILED", severity: "error", message: failure, target, remedy }];
  }
  const unavailable = (message: string): Finding => {
    return { code: "OBSERVATION_UNAVAILABLE", severity, message, target, evidence: "unknown" };
  };
  if (!staged) return [unavailable(coverage.at(-1)?.reason ?? "")];

  const inSession = ({ scope }: { scope: string }) => scope === "workspace_session";
  const seen = new Set(properties.filter(inSession).map(({ artifact_id }) => artifact_id));
  const complete = coverage.filter((entry) => inSession(entry) && entry.completeness === "complete");
  const expected = staged.report.filter(
    ({ kind, outcome }) => outcome !== "skipped" && complete.some(({ category }) => category === kind),
  );
  const unseen = expected.filter(({ kind, name }) => !seen.has(`${kind}:${name}`));
  const listed = `${agent.title} listed ${plural(seen.size, "item")}, its own included`;
  return [
    ...unique(unread).map((method) => unavailable(`the output of \`${method}\` was not understood`)),
    ...unseen.map(
      ({ kind, name, package: module }): Finding => ({
        code: "ARTIFACT_NOT_OBSERVED",
        severity,
        message: `${agent.title} does not list the ${kind} \`${name}\` of ${module}`,
        target,
        artifact_id: `${kind}:${name}`,
        evidence: "observed",
      }),
    ),
    ...(seen.size > 0
      ? [{ code: "NATIVE_OBSERVED", severity: "info", message: listed, target, evidence: "observed" } as const]
      : []),
  ];
}
