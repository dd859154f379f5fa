// Compiling the full program takes longer than most commands' work, so V8's compiled code is kept between runs.
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Program } from "../model/context.ts";

export interface Loader {
  /** Like `require` for a bundle of ours, given from the program's folder. */
  load(bundle: string): unknown;
  /** Keeps the code of the bundles that had none. It holds the functions that have run by now. */
  save(): void;
}

/** Imported by code that most commands load and few run. Each is read on its first use. */
const SELDOM_USED = ["node:child_process", "node:querystring", "node:stream", "node:stream/consumers", "node:zlib"];

/** The code is kept in the first of `folders` that can be written. */
export function createLoader({ dir, build }: Program, folders: string[]): Loader {
  const { Script } = process.getBuiltinModule("node:vm");
  const modules = new Map<string, { exports: unknown }>();
  const uncached = new Map<string, InstanceType<typeof Script>>();

  function load(bundle: string): unknown {
    const known = modules.get(bundle);
    if (known) return known.exports;
    const filename = join(dir, bundle);
    const name = `${build}-${process.version}-${process.arch}-${bundle.replace(/\W/g, "-")}`;
    const cachedData = firstThatWorks(folders, (folder) => readFileSync(join(folder, name)));
    const script = new Script(`(function(exports,require,module,__dirname){${readFileSync(filename, "utf8")}\n})`, {
      filename,
      cachedData,
    });
    if (!cachedData) uncached.set(name, script);

    const module = { exports: {} };
    modules.set(bundle, module);
    const requireIn = (id: string) => {
      if (id.startsWith("./")) return load(id.slice(2));
      // A library's bundle may copy a module's keys, and it is loaded only when it is needed anyway.
      return SELDOM_USED.includes(id) && !bundle.startsWith("lib/")
        ? new Proxy({}, { get: (_module, key) => require(id)[key] })
        : require(id);
    };
    script.runInThisContext()(module.exports, requireIn, module, dirname(filename));
    return module.exports;
  }

  function save(): void {
    for (const [name, script] of uncached) {
      firstThatWorks(folders, (folder) => {
        const draft = join(folder, `.${name}.${process.pid}-.tmp`);
        mkdirSync(folder, { recursive: true });
        try {
          writeFileSync(draft, script.createCachedData(), { flush: true });
          renameSync(draft, join(folder, name));
        } finally {
          rmSync(draft, { force: true });
        }
        return true;
      });
    }
  }

  return { load, save };
}

function firstThatWorks<T>(folders: string[], attempt: (folder: string) => T): T | undefined {
  for (const folder of folders) {
    try {
      return attempt(folder);
    } catch {
      // Without the code, a start is only slower.
    }
  }
  return undefined;
}
