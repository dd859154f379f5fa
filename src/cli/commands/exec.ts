// The hidden commands that configuration can name in place of a server or a hook.
import { join } from "node:path";
import type { Command } from "commander";
import { mirrorExit, runInForeground } from "../../base/foreground.ts";
import type { Context } from "../../model/context.ts";
import { installTree } from "../../pipeline/npm-install/install.ts";
import { readNpmSpec } from "../../pipeline/npm-install/spec.ts";
import type { Action } from "../session.ts";

export function registerExec(program: Command, action: Action): void {
  program
    .command("mcp-exec", { hidden: true })
    .description("start a locked npm server")
    .argument("[arguments...]", "for the server, after --")
    .requiredOption("--spec <file>", "the server's JSON spec")
    .option("--install-only", "install or repair the server's packages, but do not start it")
    .action(
      action(async ({ context }, args: string[], { spec, installOnly }: { spec: string; installOnly?: boolean }) => {
        // The fast entry bundle handles these arguments itself, and calls this command only to install.
        if (!installOnly) return runBundle(context, "agentpack.cjs", ["mcp-exec", "--spec", spec, "--", ...args]);
        await installTree(context, readNpmSpec(spec));
        return 0;
      }),
    );

  program
    .command("hook-exec", { hidden: true })
    .description("run a staged table of hooks on the payload from stdin, in Claude Code's format")
    .argument("<table>", "the table's JSON file")
    .argument("<event>", "such as PreToolUse")
    .action(
      action(({ context }, table: string, event: string) =>
        runBundle(context, "runtime/claude-hook.cjs", [table, event]),
      ),
    );
}

async function runBundle({ program, env }: Context, bundle: string, args: string[]): Promise<number> {
  return mirrorExit(
    await runInForeground({ executable: program.node, args: [join(program.dir, bundle), ...args], env }),
  );
}
