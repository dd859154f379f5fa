import { plural } from "../base/text.ts";
import type { Diagnostic } from "../model/diagnostic.ts";
import type { Session } from "./session.ts";

export interface FindingFlags {
  json?: boolean;
  strict?: boolean;
}

/** Prints the findings of a build or a validation, and gives the exit code. */
export function printFindings(session: Session, findings: Diagnostic[], flags: FindingFlags = {}): number {
  const count = (wanted: Diagnostic["severity"]) => findings.filter(({ severity }) => severity === wanted).length;
  const [errors, warnings] = [count("error"), count("warning")];
  if (flags.json) session.printJson({ findings: findings.map(toJson), errors, warnings });
  else {
    session.print(...findings.flatMap(toLines));
    if (errors + warnings > 0)
      session.context.reporter.info(`${plural(errors, "error")}, ${plural(warnings, "warning")}`);
  }
  return errors > 0 || (flags.strict && warnings > 0) ? 1 : 0;
}

function toLines({ code, severity, message, hint, location: { file, targets = [] } = {} }: Diagnostic): string[] {
  const scope = targets.length > 0 ? ` [${targets.join(", ")}]` : "";
  const heading = `${file ? `${file}: ` : ""}${severity} ${code}${scope}: ${message}`;
  return [heading, ...(hint ? [`  ${hint}`] : [])].map((line) => line.replaceAll("\n", "\\n"));
}

function toJson({ code, severity, message, hint = "", location: { file, targets = [] } = {} }: Diagnostic) {
  return { code, severity, message, path: file ?? null, targets, recovery: hint };
}
