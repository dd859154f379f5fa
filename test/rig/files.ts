import { mkdirSync, mkdtempSync, readdirSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";

export const REPOSITORY = join(import.meta.dirname, "..", "..");

export function scratchDirectory() {
  return realpathSync(mkdtempSync(join(tmpdir(), "agentpack-test-")));
}

export const executable = (content) => ({ content, mode: 0o755 });
export const link = (target) => ({ target });
export const json = (value) => JSON.stringify(value, null, 2);

/** Writes `{ "a/b.md": text | Buffer | executable(text) | link(target) }` below `dir`. */
export function writeFiles(dir, files) {
  for (const [name, file] of Object.entries(files)) {
    const path = join(dir, name);
    mkdirSync(dirname(path), { recursive: true });
    if (file.target) symlinkSync(file.target, path);
    else writeFileSync(path, file.content ?? file, { mode: file.mode });
  }
  return dir;
}

/** Every file and link below `dir`, sorted. */
export function listFiles(dir) {
  return readdirSync(dir, { withFileTypes: true })
    .flatMap((entry) => {
      const path = join(dir, entry.name);
      return entry.isDirectory() ? listFiles(path).map((inner) => `${entry.name}/${inner}`) : [relative(dir, path)];
    })
    .sort();
}

export function markdown(fields, body) {
  const lines = Object.entries(fields).map(([key, value]) => `${key}: ${value}\n`);
  return `---\n${lines.join("")}---\n${body}\n`;
}

export const skill = (name, body = `The body of ${name}.`) => markdown({ name, description: `Use for ${name}` }, body);

export const plugin = (name, files = {}) => ({ ".claude-plugin/plugin.json": json({ name }), ...files });

/** Turns `{ name: text }` into the files of those skills in `dir`. */
export function skillFiles(dir, skills) {
  return Object.fromEntries(Object.entries(skills).map(([name, text]) => [`${dir}/${name}/SKILL.md`, text]));
}
