import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { Header } from "tar";
import { locateHome } from "../../src/model/home.ts";
import { openStore } from "../../src/pipeline/store/store.ts";
import { test as base } from "./fixtures.ts";

/** Adds `machine`: a home and a project folder for stores that run in this process. */
export const test = base.extend({
  machine: ({ scratch, forge }, use) => {
    const root = join(scratch, "shop");
    const defaults = { AGENTPACK_HOME: join(scratch, "home"), AGENTPACK_GITHUB_URL: forge.url };
    const { cache } = locateHome(defaults, root);
    const warnings = [];
    const reporter = {
      info() {},
      debug() {},
      warn: (text) => warnings.push(text),
      progress: (_, work) => work(() => {}),
    };
    function context(overrides) {
      const env = { ...defaults, ...overrides };
      return { cwd: root, env, home: locateHome(env, root), reporter };
    }
    return use({
      context,
      root,
      cache,
      warnings,
      /** The store of a new command. */
      open: (overrides) => openStore(context(overrides), root),
      /** Whatever is in the cache's folders for trees and for work in progress. */
      stored: () =>
        ["trees", "tmp"].flatMap((name) => (existsSync(join(cache, name)) ? readdirSync(join(cache, name)) : [])),
    });
  },
});

export function github(spec) {
  const [owner, repo, ...path] = spec.split("/");
  return { type: "github", owner, repo, path: path.join("/") };
}

export const pin = (spec, commit, contentHash) => ({
  module: `github.com/${spec}`,
  source: github(spec),
  commit,
  contentHash,
});

/** `{ path: text }`, where an executable's text starts with `x:` and a link reads `-> target`. */
export function contentsOf({ dir, entries }) {
  const describe = ({ type, path, target, executable }) =>
    type === "link" ? `-> ${target}` : (executable ? "x:" : "") + readFileSync(join(dir, path), "utf8");
  return Object.fromEntries(entries.map((entry) => [entry.path, describe(entry)]));
}

/** An archive that Git would never make, from `{ path, type?, linkpath?, content? }`. */
export function tarball(entries) {
  const blocks = entries.flatMap(({ content = "", type = "File", ...fields }) => {
    const header = Buffer.alloc(512);
    new Header({ mode: 0o644, size: content.length, type, ...fields }).encode(header);
    return [header, Buffer.from(content), Buffer.alloc(-content.length & 511)];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]));
}
