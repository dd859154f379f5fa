import { readdirSync } from "node:fs";
import { join } from "node:path";
import { json } from "./files.ts";

/** Publishes `srv`, whose program is `source`, and its dependency `dep`, which exports "locked". */
export function publishServer(registry, source, fields = {}) {
  registry.publish({ name: "dep", files: { "index.js": 'module.exports = "locked"' } });
  return registry.publish({
    name: "srv",
    bin: "cli.js",
    dependencies: { dep: "^1.0.0" },
    files: { "cli.js": source },
    ...fields,
  });
}

/** A manifest with the one server `toy`. */
export function serverManifest({ args = ["-y", "srv"], env = "{}", installScripts = [] } = {}) {
  const server = `[mcp.servers.toy]\ncommand = "npx"\nargs = ${JSON.stringify(args)}\nenv = ${env}\n`;
  return { "agentpack.toml": `name = "shop"\n\n[mcp]\ninstall_scripts = ${json(installScripts)}\n${server}` };
}

/** Another checkout, with nothing but the project's two files. */
export function checkOut(project, user) {
  const clone = user.project();
  clone.write({ "agentpack.toml": project.read("agentpack.toml"), "pack.lock": project.read("pack.lock") });
  return clone;
}

/** The `node_modules` of a user's only installed tree. */
export function installedModules(user) {
  const trees = join(user.agentpackHome, "cache", "v1", "npm", "trees");
  const [name, ...others] = readdirSync(trees).filter((name) => !name.startsWith("."));
  if (!name || others.length > 0) throw new Error(`Expected one tree in ${trees}`);
  return join(trees, name, "node_modules");
}
