// Published MCP servers, fetched while there is a network and served by the loopback registry once there is none.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** In the shape of a driver, for the installer. npm's cache in the installation keeps each tarball as published. */
export const REAL_SERVERS = {
  id: "the real MCP servers",
  executable: "mcp-server-memory",
  packages: {
    "@modelcontextprotocol/server-memory": "2026.8.31",
    "@modelcontextprotocol/server-filesystem": "2026.8.31",
  },
  installEnv: (draft) => ({ npm_config_cache: join(draft, "cache"), npm_config_ignore_scripts: "true" }),
};

export function publishInstallation(registry, dir) {
  const read = (...path) => readFileSync(join(dir, ...path));
  for (const [path, { integrity }] of Object.entries(JSON.parse(read("package-lock.json")).packages)) {
    if (!integrity || !existsSync(join(dir, path))) continue;
    const [algorithm, digest] = integrity.split("-");
    const [, first, second, rest] = /(..)(..)(.*)/.exec(Buffer.from(digest, "base64").toString("hex"));
    const tarball = read("cache", "_cacache", "content-v2", algorithm, first, second, rest);
    registry.publish({ ...JSON.parse(read(path, "package.json")), tarball });
  }
}
