import { posix } from "node:path";
import { parseFrontmatter } from "../base/frontmatter.ts";
import { compareUtf8, decodeText } from "../base/text.ts";
import { asRecord, lazy } from "../base/values.ts";
import type { Document, Skill } from "../model/items.ts";
import { asSwitch, pick } from "./fields.ts";
import { contains, type Folder, find, findFile, pathsBelow, readFile } from "./files.ts";
import { type Reading, readWithin } from "./reading.ts";

const POLICY_FILE = "agents/openai.yaml";
const UPWARD_PATH = /(?<![\w.]|\.\.\/)(?:\.\.\/)+[\p{L}\p{N}_.@%+/-]+/gu;

export function asSkill(reading: Reading, document: Document, folder: Folder, wellFormed: boolean): Skill {
  return {
    ...document,
    kind: "skill",
    ownSlug: document.slug,
    dir: folder.path,
    wellFormed,
    implicit: !asSwitch(pick(document.fields, "disable-model-invocation")) && policyAllowsImplicitUse(reading, folder),
    outsideReferences: lazy(() => (folder.parent ? outsideReferences(reading, folder) : [])),
  };
}

function policyAllowsImplicitUse(reading: Reading, folder: Folder): boolean {
  const file = findFile(folder, POLICY_FILE);
  if (!file) return true;
  const text = decodeText(readWithin(reading, "configBytes", file));
  if (!text.includes("allow_implicit_invocation")) return true;
  const { fields } = parseFrontmatter(text.replace(/\r\n?/g, "\n"));
  return asSwitch(asRecord(fields.policy).allow_implicit_invocation) ?? true;
}

function outsideReferences(reading: Reading, folder: Folder): string[] {
  const references = new Set<string>();
  for (const path of pathsBelow(folder)) {
    const file = /\.mdc?$/i.test(path) && findFile(reading.root, path);
    if (!file || file.size > reading.limits.markdownBytes) continue;
    const bytes = readFile(reading.tree, file);
    // Most files have no such path, and need no decoding to show it. The second is its spelling in UTF-16.
    if (!bytes.includes("../") && !bytes.includes(".\0.\0/")) continue;
    for (const [written] of decodeText(bytes).matchAll(UPWARD_PATH)) {
      const relative = written.replaceAll("%20", " ").replace(/(?<![./])[./]+$/, "");
      // Authors count from the file they are writing, or from the skill's folder.
      const target = [posix.dirname(path), folder.path]
        .map((base) => posix.join(base, relative))
        .find((candidate) => find(reading.root, candidate));
      const inward = target && posix.relative(`/${folder.path}`, `/${target}`);
      if (inward && !contains(folder, target) && posix.basename(inward) !== "..") references.add(inward);
    }
  }
  return [...references].sort(compareUtf8);
}
