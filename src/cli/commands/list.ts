import type { Command } from "commander";
import { sourceTypeOf } from "../../model/lock/locked-source.ts";
import { type ListedPackage, listPackages } from "../../ops/list.ts";
import { describePin } from "../../pipeline/resolve/resolve.ts";
import { findProject } from "../../project/find.ts";
import { examples } from "../help.ts";
import type { Action } from "../session.ts";
import { formatTable } from "../table.ts";

export function registerList(program: Command, action: Action): void {
  program
    .command("list")
    .description("show the locked packages, and what requires each")
    .option("--json", "print JSON")
    .addHelpText("after", examples("agentpack list", "agentpack list --json"))
    .action(
      action(async ({ context, options, print, printJson }, flags: { json?: boolean }) => {
        const packages = await listPackages(context, findProject(context, options));
        if (flags.json) printJson({ packages: packages.map(toJson) });
        else if (packages.length === 0) context.reporter.info("No packages are locked\nNext: agentpack add <package>");
        else print(...formatTable([["package", "kind", "commit", "required by"], ...packages.map(toRow)]));
      }),
    );
}

function toRow({ locked, requiredBy, disabled, shadowedBy }: ListedPackage): string[] {
  const note = disabled ? "disabled" : shadowedBy && `shadowed by ${shadowedBy}`;
  const kind = note ? `${locked.kind} (${note})` : locked.kind;
  return [locked.module, kind, describePin(locked), requiredBy.join(", ") || "-"];
}

function toJson({ locked, requiredBy, disabled, shadowedBy }: ListedPackage) {
  return {
    module: locked.module,
    kind: locked.kind,
    source: sourceTypeOf(locked.source),
    url: locked.written.url,
    ref: locked.ref ?? null,
    commit: locked.commit,
    content_hash: locked.contentHash ?? null,
    direct: locked.direct,
    required_by: requiredBy,
    disabled,
    shadowed_by: shadowedBy ?? null,
  };
}
