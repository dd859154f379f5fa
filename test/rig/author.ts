// Plugins as their authors have them.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { json, REPOSITORY, skill } from "./files.ts";
import { start } from "./user.ts";

/** The folder that `new` makes, as a project. This repository's node_modules stands in for `npm install`. */
export async function newSource(user, name) {
  await user.project(".").succeed("new", name);
  const source = user.project(name);
  symlinkSync(join(REPOSITORY, "node_modules"), join(source.dir, "node_modules"));
  return source;
}

/** A pi package `kit` that bundles `pi-ask`, which needs `words` in turn. Each offers one tool. */
export function piSource(user) {
  const extension = (head, name) => `${head}
export default (pi) => pi.registerTool({
  name: ${name}, label: "Test", description: "Test", parameters: { type: "object", properties: {} },
  execute: async () => ({ content: [] }),
});
`;
  user.useTools("npm");
  const source = user.project("kit");
  source.write({
    ".claude-plugin/plugin.json": json({ name: "kit", version: "1.0.0", description: "A kit" }),
    "package.json": json({
      name: "kit",
      keywords: ["pi-package"],
      dependencies: { "pi-ask": "^1.2.0" },
      bundledDependencies: ["pi-ask"],
      pi: { skills: ["./skills"], extensions: ["./extensions", "node_modules/pi-ask/extensions"] },
    }),
    "skills/lint/SKILL.md": skill("lint"),
    "extensions/kit.ts": extension("", '"from_kit"'),
    "node_modules/pi-ask/package.json": json({ name: "pi-ask", version: "1.2.0", dependencies: { words: "^1.0.0" } }),
    "node_modules/pi-ask/extensions/ask.ts": extension('import word from "words";', "word"),
    "node_modules/words/package.json": json({ name: "words", version: "1.0.0" }),
    "node_modules/words/index.js": 'module.exports = "from_ask";\n',
    "node_modules/unused/package.json": json({ name: "unused", version: "1.0.0" }),
  });
  return source;
}

/** `npm pack`, then `npm install` of the tarball with no registry. Gives the installed package's folder. */
export async function packAndInstall(user, root, name) {
  const consumer = user.project("consumer");
  consumer.write({ "package.json": "{}" });
  const npm = async (...args) => {
    const result = await start(join(user.bin, "npm"), args, { cwd: consumer.dir, env: user.env }).done;
    if (result.exitCode !== 0) throw new Error(`npm ${args[0]} failed:\n${result.stderr}`);
    return result.stdout.trim();
  };
  await npm("install", "--offline", "--no-audit", `./${await npm("pack", "--silent", root)}`);
  return join(consumer.dir, "node_modules", name);
}
