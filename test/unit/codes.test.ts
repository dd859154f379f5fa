import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CODES } from "../../src/base/codes.ts";
import { REPOSITORY } from "../rig/files.ts";

const INTRODUCTION = `# Codes

<!-- Generated from src/base/codes.ts by \`npm run codes\`. -->

Every error and every finding has a code. Codes are stable, so a script can match on them; messages and hints may be
reworded.

\`preflight\`, \`probe\`, \`audit\`, \`build\`, \`validate\` and \`worktree lint\` print a code with each finding. With \`--json\`, a
command that fails before it has printed its own document prints this one on standard output:

\`\`\`json
{
  "error": {
    "code": "USAGE",
    "message": "unknown option '--colour'",
    "hint": "Add --help to see the usage",
    "details": {}
  }
}
\`\`\`

\`hint\` may be \`null\`. \`details\` holds further facts as strings, such as \`required_by\`. The exit code and standard error
are the same as without \`--json\`.
`;

test("docs/reference/codes.md is current (`npm run codes` renews it)", async () => {
  const sections = Object.entries(CODES).map(([heading, codes]) => {
    const rows = Object.entries(codes).map(([code, meaning]) => `| \`${code}\` | ${meaning} |\n`);
    return `\n## ${heading}\n\n| Code | Meaning |\n|---|---|\n${rows.join("")}`;
  });
  await expect(INTRODUCTION + sections.join("")).toMatchFileSnapshot("../../docs/reference/codes.md");
});

test("each code is listed once, and is used", () => {
  const source = readdirSync(join(REPOSITORY, "src"), { recursive: true })
    .filter((file) => /\.m?tsx?$/.test(file))
    .map((file) => readFileSync(join(REPOSITORY, "src", file), "utf8"))
    .join("");
  const codes = Object.values(CODES).flatMap(Object.keys);
  expect(codes.filter((code, index) => codes.indexOf(code) !== index || !source.includes(`"${code}"`))).toEqual([]);
});
