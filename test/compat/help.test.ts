import { expect } from "vitest";
import { test, upgrade } from "./rig/builds.ts";
import { GATEWAY_LINES, SESSIONS } from "./rig/sessions.ts";

/** No help lists these, but agents' configuration and completion scripts call them. */
const HIDDEN = ["mcp-exec", "hook-exec", "complete"];

test("every command, alias, flag and choice in the release's help still exists", async ({ newUser }) => {
  const [release, current] = [newUser("release").project(), upgrade(newUser("current")).project()];
  const paths = [[], ...HIDDEN.map((name) => [name])];
  const lost = [];
  const printJson = [];

  for (const path of paths) {
    const [before, after] = await Promise.all([readHelp(release, path), readHelp(current, path)]);
    const command = ["agentpack", ...path].join(" ");
    expect(before?.flags, `the release's help for \`${command}\``).toContain("--help");
    paths.push(...before.commands.map((name) => [...path, name]));
    if (before.flags.includes("--json")) printJson.push(path.join(" "));

    if (!after) lost.push(command);
    else lost.push(...before.flags.filter((flag) => !after.flags.includes(flag)).map((flag) => `${command} ${flag}`));
  }

  expect(lost).toEqual([]);
  // An alias two levels down shows that the help was understood.
  expect(paths).toContainEqual(["env", "bind"]);
  const steps = Object.values(SESSIONS).flat().filter(Array.isArray);
  const compared = [...steps.map(([, line]) => line), ...Object.values(GATEWAY_LINES)].filter((line) =>
    line.includes("--json"),
  );
  const unchecked = printJson.filter((command) => !compared.some((line) => line.startsWith(`${command} `)));
  expect(unchecked, "commands with --json that rig/sessions.ts lacks").toEqual([]);
});

/** The subcommands and flags of a command, in each of their spellings. `undefined` if there is no such command. */
async function readHelp(project, path) {
  // After an agent's name, --help would go to the agent.
  const { exitCode, stdout } = await project.run(...(path.length === 1 ? ["help", ...path] : [...path, "--help"]));
  // An unknown subcommand gets its parent's help.
  const named = /^Usage: agentpack((?: [\w|-]+)*)/.exec(stdout)?.[1].split(" ").slice(1);
  if (exitCode !== 0 || named?.length !== path.length) return undefined;

  const entries = stdout
    .replace(/\n {3,}/g, " ")
    .split("\n\n")
    .filter((section) => /^(?!Usage|Arguments|Example).+:\n {2}/.test(section))
    .flatMap((section) => section.trimEnd().split("\n  ").slice(1));
  return {
    commands: entries.flatMap((entry) => /^(?!help )\w[\w|-]*/.exec(entry)?.[0].split("|") ?? []),
    flags: entries.filter((entry) => entry.startsWith("-")).flatMap(spellings),
  };
}

/** `-t, --type <type>  … (choices: "a")` gives `-t <value>`, `-t a`, `--type <value>` and `--type a`. */
function spellings(entry) {
  const [term] = entry.split("  ");
  const choices = /\(choices: ((?:"[^"]+"(?:, )?)+)/.exec(entry)?.[1].match(/[^", ]+/g) ?? [];
  const values = /[<[]/.test(term) ? ["<value>", ...choices] : [];
  const names = term.split(/[ ,]+/).filter((word) => word.startsWith("-"));
  return names.flatMap((name) => (values.length > 0 ? values.map((value) => `${name} ${value}`) : name));
}
