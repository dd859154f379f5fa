import { Argument, type Command } from "commander";
import { examples } from "../help.ts";
import type { Action } from "../session.ts";

export function registerCompletion(program: Command, action: Action): void {
  program
    .command("completion")
    .description("print a tab-completion script for a shell")
    .addArgument(new Argument("<shell>").choices(["bash", "zsh", "fish", "powershell"]))
    .addHelpText("after", examples('eval "$(agentpack completion bash)"', "agentpack completion fish | source"))
    .action(
      action(async ({ terminal }, shell: string) => {
        const { SCRIPTS } = await import("../completion/scripts.ts");
        terminal.stdout(SCRIPTS[shell] ?? "");
      }),
    );

  program
    .command("complete", { hidden: true })
    .description("say what may follow these words; the completion scripts call it")
    .argument("[word...]")
    .option("--current <word>", "the word under the cursor", "")
    .action(
      action(async ({ context, print }, words: string[], { current }: { current: string }) => {
        const { suggest } = await import("../completion/suggest.ts");
        const offers = suggest(context, program, words, current);
        if (offers === "files") print("files");
        else print("words", ...offers.map(({ word, description }) => (description ? `${word}\t${description}` : word)));
      }),
    );
}
