import { AgentpackError } from "../base/errors.ts";
import { explainSystemError } from "../base/system-errors.ts";
import { printable } from "../base/text.ts";

export interface Failure {
  text: string;
  exitCode: number;
}

export function describeFailure(error: unknown): Failure {
  const expected = error instanceof AgentpackError ? error : explainSystemError(error);
  if (!expected) {
    const trace = error instanceof Error ? error.stack : String(error);
    return { text: `error: this is a bug in agentpack; please report it\n${trace}\n`, exitCode: 1 };
  }
  const lines = [
    `error: ${expected.message}`,
    ...Object.entries(expected.details).map(([key, value]) => `  ${key}: ${value}`),
    ...(expected.hint ? [`hint: ${expected.hint}`] : []),
  ];
  return { text: `${printable(lines.join("\n"))}\n`, exitCode: expected.exitCode };
}
