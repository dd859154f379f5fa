import { join } from "node:path";
import { expect } from "vitest";
import { guardWrite, namedLike } from "../../src/base/write-guard.ts";
import { link, writeFiles } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";

function guard(scratch, links, path) {
  const files = Object.entries(links).map(([name, target]) => [name, link(target)]);
  const root = writeFiles(join(scratch, "shop"), { ".git/hooks/keep": "", ...Object.fromEntries(files) });
  return guardWrite(root, path, { follows: namedLike(path) });
}

test.for([
  [{ ".claude/skills": "../.agents/skills" }, ".claude/skills/a/x", ".agents/skills/a/x"],
  [{ ".claude/skills/a": "../../skills/a" }, ".claude/skills/a/x", "skills/a/x"],
  [{ ".claude": "config/claude" }, ".claude/settings.json", "config/claude/settings.json"],
  [{ ".cursor/mcp.json": "../.mcp.json" }, ".cursor/mcp.json", ".mcp.json"],
])("the links %j are followed", ([links, path, place], { scratch }) => {
  expect(guard(scratch, links, path)).toBe(join(scratch, "shop", place));
});

test.for([
  [{ ".claude/skills/hooks": "../../.git/hooks" }, ".claude/skills/hooks/pre-commit", "Git's own folder"],
  [{ a: "sub/.GIT" }, "a/config", "Git's own folder"],
  [{ config: ".git/config" }, "config", "Git's own folder"],
  [{ ".claude/skills/a": "../../.husky" }, ".claude/skills/a/pre-commit", "a folder of another name"],
  [{ a: "b", b: "../absent" }, "a/x", "out of the project"],
  [{ a: "../shop-two" }, "a/x", "out of the project"],
  [{ "pack.lock": "../pack.lock" }, "pack.lock", "out of the project"],
  [{ ".mcp.json": "package.json" }, ".mcp.json", "a link to another file"],
  [{ a: "a" }, "a/x", "in a circle"],
  [{ a: "absent/../a" }, "a/x", "in a circle"],
])("the links %j are refused", ([links, path, cause], { scratch }) => {
  expect(() => guard(scratch, links, path)).toThrow(cause);
});
