import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative, resolve, sep } from "node:path";
import { AGENTS } from "../agents/registry.ts";
import { removeTree } from "../base/files.ts";
import { readManifest } from "../features/build/manifest.ts";
import { writeRoot } from "../features/build/publish.ts";
import { validateArtifact } from "../features/build/validate.ts";
import { runAgentCommand } from "../features/settings/agent-command.ts";
import type { Agent } from "../model/agent/agent.ts";
import type { Projection } from "../model/agent/build.ts";
import type { Context } from "../model/context.ts";
import type { Diagnostic } from "../model/diagnostic.ts";
import { hasErrors } from "../model/diagnostic.ts";
import { findAgent } from "../pipeline/launch/start.ts";
import { type PlanOptions, planBuild } from "./build.ts";

export interface ValidateOptions extends PlanOptions {
  hostValidation: boolean;
}

/** Builds into a temporary folder, since an agent can check only what is on disk. */
export async function validateSource(context: Context, dir: string, options: ValidateOptions): Promise<Diagnostic[]> {
  const { build, findings } = await planBuild(context, dir, options);
  if (!build || hasErrors(findings)) return findings;
  const root = mkdtempSync(join(tmpdir(), "agentpack-validate-"));
  try {
    writeRoot(root, build.files());
    return [...findings, ...validateRoot(context, root, options)];
  } finally {
    removeTree(root);
  }
}

export function validateRoot(context: Context, dir: string, { hostValidation }: ValidateOptions): Diagnostic[] {
  const root = resolve(context.cwd, dir);
  const findings = validateArtifact(root, AGENTS);
  if (!hostValidation || hasErrors(findings)) return findings;
  const ofHosts = readManifest(root).projections.flatMap((projection) => {
    const agent = AGENTS.find(({ id }) => id === projection.host);
    return agent ? askAgent(context, agent, root, projection) : [];
  });
  return [...findings, ...ofHosts];
}

function askAgent(context: Context, agent: Agent, root: string, { documents }: Projection): Diagnostic[] {
  const { id, title, commandLine, installer } = agent;
  const validator = installer?.validator;
  if (!validator) return [];
  const executable = findAgent(commandLine, context.env, context.cwd);
  if (!executable) {
    const message = `${title} was not found, so its own check was skipped`;
    const hint = `Install it ${commandLine.install}, or pass --no-host-validation`;
    return [{ code: "HOST_VALIDATION_SKIPPED", severity: "info", message, location: { targets: [id] }, hint }];
  }
  // Given the folder, an agent may check the marketplace and stop there.
  return [documents.plugin, documents.marketplace].flatMap((path) => {
    if (!path) return [];
    const { succeeded, output } = runAgentCommand(context, executable, validator.args(join(root, path)));
    const complaints = validator.read(output);
    const isExplained = complaints.some(({ severity }) => severity === "error");
    if (!succeeded && !isExplained) complaints.push({ severity: "error", message: output || "it failed" });
    return complaints.map(({ severity, message, file }) => ({
      code: "HOST_VALIDATION" as const,
      severity,
      message: `${title} says: ${message}`,
      location: { file: file ? relative(root, file).replaceAll(sep, "/") : path, targets: [id] },
      hint: "Correct the source, and build again",
    }));
  });
}
