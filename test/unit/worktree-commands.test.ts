import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { dump, load } from "js-yaml";
import { parse as parseToml } from "smol-toml";
import { describe, expect, test } from "vitest";
import { argvOf, lineOf } from "../../src/features/worktree/commands.ts";
import { mergeSpecs } from "../../src/features/worktree/merge.ts";
import { CODEX, checkout, specsOf, TOOLS, WORKFLOW } from "../rig/worktree-specs.ts";

function outputOf(spec, path) {
  const tool = TOOLS.find(({ files }) => files.some((file) => file.path === path));
  return tool.files.find((file) => file.path === path).write(mergeSpecs(specsOf(dump(spec)), tool.id).preparation);
}

describe("command text", () => {
  const PIECES = ["'", '"', '"""', "$HOME", "${{ a }}", "${{", "\n", "\r", "\\", " ", "#", ": ", "`", "é", "\x7f", "-"];
  const text = fc.array(fc.constantFrom(...PIECES, "a"), { maxLength: 8 }).map((pieces) => `x${pieces.join("")}`);
  const evaluateExpressions = (line) =>
    line.replace(/\$\{\{(.*?)\}\}/g, (_, inner) => (inner === " '${{' " ? "${{" : "?"));

  test("survives TOML, JSON, YAML and a workflow", () => {
    const survives = (command) => {
      const spec = { setup: command, install: command, terminals: [{ name: "a", command }] };
      expect([
        parseToml(outputOf(spec, CODEX)).setup.script,
        JSON.parse(outputOf(spec, ".cursor/worktrees.json"))["setup-worktree-unix"][0],
        load(outputOf(spec, ".amp/services.yaml")).services.a.command,
        evaluateExpressions(load(outputOf(spec, WORKFLOW)).jobs["copilot-setup-steps"].steps[1].run),
      ]).toEqual(Array(4).fill(command));
    };
    fc.assert(fc.property(text, survives), { seed: 9, numRuns: 150 });
  });

  test("an argv reaches its program through a shell line, in its folder", () => {
    const cwd = "-it's $here";
    const { dir } = checkout({ [`${cwd}/file`]: "found" });
    const words = fc.sample(text, { seed: 9, numRuns: 40 });
    const run = (command) => execFileSync("sh", ["-c", lineOf({ command, cwd })], { cwd: dir, encoding: "utf8" });

    expect(run(["printf", "%s|", ...words])).toBe(`${words.join("|")}|`);
    expect(run("true & cat file")).toBe("found");
  });

  test.each([
    [`npm run "my dev" --host='a b'`, ["npm", "run", "my dev", "--host=a b"]],
    ...["a | b", "a $B", 'a "$B"', "a\nb", "A=1 b", "cd web", "a *.js", "a ~", "a 'b"].map((line) => [
      line,
      ["sh", "-c", line],
    ]),
  ])("%j as an argv", (command, argv) => expect(argvOf(command)).toEqual(argv));
});
