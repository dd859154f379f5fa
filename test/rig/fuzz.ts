// Feeds one parser short random texts, and long ones that repeat a piece. It prints each input before it is tried.
import { writeSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { AgentpackError } from "../../src/base/errors.ts";
import { parseFrontmatter, splitDocument, writeDocument } from "../../src/base/frontmatter.ts";
import { findDownloadAndRun } from "../../src/features/audit/commands.ts";
import { limitsFrom } from "../../src/model/limits.ts";
import { findConflict, splitConflict } from "../../src/model/lock/conflict.ts";
import { parseLock } from "../../src/model/lock/read.ts";
import { parseConstraint } from "../../src/model/manifest/constraint.ts";
import { checkGlobs } from "../../src/model/package/globs.ts";
import { inlineShellCommands } from "../../src/model/package/inline-shell.ts";
import { rename } from "../../src/model/package/renaming.ts";
import { explainArguments, inlineShellAsInstructions } from "../../src/pipeline/plan/command-body.ts";
import { commaSeparatedGlobs } from "../../src/pipeline/plan/glob-list.ts";
import { globPattern } from "../../src/pipeline/plan/rules.ts";
import {
  AFTER_ANY_BANG,
  AFTER_AUTHORS_BANG,
  AT_WORD_START,
  withoutStrayShell,
} from "../../src/pipeline/plan/shell-guard.ts";
import { globList, toolList } from "../../src/pipeline/read/fields.ts";
import { checkShellLines, parseMarkdown } from "../../src/pipeline/read/markdown.ts";
import { parseSpec } from "../../src/pipeline/resolve/spec.ts";
import { describeSubjects } from "../../src/project/approval/review.ts";

const limits = limitsFrom({});

const PARSERS = {
  frontmatter: {
    pieces: [
      "a: ",
      "b:",
      "description: ",
      "tools: ",
      "\n",
      " ",
      "\t",
      "- ",
      "-",
      "[",
      "]",
      "{",
      ",",
      '"',
      "'",
      "&x ",
      "*x",
      "<<: ",
      "#",
      "|",
      "<example>",
      "</example>",
      "---",
      "\u001b[",
      "1",
      ".",
    ],
    longest: 200_000,
    frames: [
      ["a: b", "c"],
      ["description: a: b", "c"],
      ["tools: [", "x"],
      ["a:\n", "x"],
    ],
    read(text) {
      const document = `---\nname: a\n${text}\n---\nBody`;
      const { fields } = parseMarkdown(limits, "a.md", document, Buffer.from(document));
      const { frontmatter = "", body } = splitDocument(writeDocument(fields, "Body"), "a.md");
      const keys = Object.keys(parseFrontmatter(frontmatter).fields);
      if (body !== "Body" || !isDeepStrictEqual(keys, Object.keys(fields)))
        throw new Error("It is not read as it was written");
      toolList(fields.tools, "tools");
    },
  },
  "shell lines": {
    pieces: [
      "!",
      "`",
      "!`",
      "```",
      "```!",
      "~~~",
      " ",
      "\n",
      "$",
      "$1",
      "$ARGUMENTS",
      "a",
      "a:",
      "-",
      ".",
      "/",
      "curl ",
      "|",
      "sudo ",
      "mcp__",
      "Ab",
      "${",
    ],
    longest: 200_000,
    frames: [
      ["!`a", "b`"],
      ["!`curl a", "b`"],
      ["`", ""],
      ["```!\n", "```"],
    ],
    read(body) {
      checkShellLines(limits, "a.md", body);
      const lines = inlineShellCommands(body);
      describeSubjects([{ origin: "kit", lines }]);
      lines.forEach(findDownloadAndRun);
      withoutStrayShell(body, body, AFTER_ANY_BANG, AFTER_AUTHORS_BANG, AT_WORD_START);
      inlineShellAsInstructions({ note() {} }, {}, body);
      explainArguments({ body });
      rename(body, { items: { "kit:a": "a" } });
    },
  },
  globs: {
    pieces: [
      "*",
      "**/",
      "a",
      "/",
      "{",
      "}",
      ",",
      "{a,b}",
      "{a,",
      "[",
      "]",
      "(",
      ")",
      "+(",
      "!(",
      "|",
      "?",
      "\\",
      "..",
      " ",
    ],
    longest: 100_000,
    frames: [
      ["", ""],
      ["[", "x"],
    ],
    read(text) {
      const globs = globList(text, "globs");
      checkGlobs(limits, globs, "a.md");
      commaSeparatedGlobs(globs);
      for (const glob of globs) new RegExp(globPattern(glob)).test(`src/${"a".repeat(24)}/b.ts`);
    },
  },
  specs: {
    pieces: [
      "a",
      "/",
      "@",
      "#",
      ":",
      ".",
      "..",
      "https://",
      "git@",
      "github.com/",
      "/tree/",
      "/-/",
      ".git",
      "file:",
      "%",
      "?",
      "[",
      " ",
      "\\",
      "^1",
      "||",
    ],
    longest: 100_000,
    frames: [
      ["", " x"],
      ["a/b", "?"],
      ["https://a/", " x"],
    ],
    read(text) {
      parseConstraint(text);
      parseSpec(text);
    },
  },
  "lock conflicts": {
    pieces: [
      "<<<<<<< a\n",
      "=======\n",
      ">>>>>>> b\n",
      "||||||| c\n",
      "<",
      "=",
      "\n",
      "\r",
      " ",
      "lockfile_version = 5\n",
      "[[packages]]\n",
      "a = ",
      '"',
      "[",
    ],
    longest: 200_000,
    frames: [
      ["", "x"],
      ["<<<<<<< a\n", ""],
    ],
    read(text) {
      findConflict(text);
      for (const side of Object.values(splitConflict(text))) parseLock(Buffer.from(side));
    },
  },
};

const [name, rounds] = process.argv.slice(2);
const { pieces, frames, longest, read } = PARSERS[name];
const some = (most) => fc.array(fc.constantFrom(...pieces), { maxLength: most }).map((parts) => parts.join(""));
const sample = (arbitrary, count) => fc.sample(arbitrary, { seed: 15, numRuns: count * Number(rounds) });
const lengths = fc.constantFrom(300, 1000, 60_000, longest);
const inputs = [
  ...sample(some(14), 750).map((text) => [text, "", 0, ""]),
  ...pieces.flatMap((piece) => frames.map(([start, end]) => [start, piece, 60_000, end])),
  ...sample(fc.tuple(some(3), some(2), lengths, some(3)), 20),
];

for (const [start, piece, length, end] of inputs) {
  writeSync(1, `${JSON.stringify({ start, piece, length, end })}\n`);
  try {
    read(start + "".padEnd(length, piece) + end);
  } catch (error) {
    if (!(error instanceof AgentpackError)) throw error;
  }
}
