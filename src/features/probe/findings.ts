import { plural } from "../../base/text.ts";
import { unique } from "../../base/values.ts";
import type { Agent } from "../../model/agent/agent.ts";
import type { Diagnostic } from "../../model/diagnostic.ts";
import { type Policy, severityUnder } from "../../model/findings.ts";
import type { Transcript } from "./interview.ts";

export function findingsOf(agent: Agent, transcript: Transcript, policy: Policy): Diagnostic[] {
  const { failure, staged, unread, coverage, properties } = transcript;
  const severity = severityUnder(policy);
  const location = { targets: [agent.id] };
  if (failure) {
    const hint =
      transcript.termination.status === "timed_out"
        ? "Allow more time with --timeout"
        : `Check that \`${agent.commandLine.executable}\` starts with an empty home`;
    return [{ code: "PROBE_FAILED", severity: "error", message: failure, location, hint }];
  }
  const unavailable = (message: string): Diagnostic => {
    return { code: "OBSERVATION_UNAVAILABLE", severity, message, location, evidence: "unknown" };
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
      ({ kind, name, package: module }): Diagnostic => ({
        code: "ARTIFACT_NOT_OBSERVED",
        severity,
        message: `${agent.title} does not list the ${kind} \`${name}\` of ${module}`,
        location: { ...location, item: `${kind}:${name}` },
        evidence: "observed",
      }),
    ),
    ...(seen.size > 0
      ? [{ code: "NATIVE_OBSERVED", severity: "info", message: listed, location, evidence: "observed" } as const]
      : []),
  ];
}

export function notInstalled({ id, title, commandLine }: Agent): Diagnostic {
  const hint = `Install it ${commandLine.install}, or set ${commandLine.variable} to its executable`;
  return {
    code: "BINARY_MISSING",
    severity: "error",
    message: `${title} was not found`,
    hint,
    location: { targets: [id] },
  };
}
