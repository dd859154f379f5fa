// The packages that ship inside an npm root.
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { parseJson } from "../../base/json.ts";
import { asRecord } from "../../base/values.ts";
import type { Build, BuiltFile } from "../../model/agent/build.ts";
import { readExclusions, secretLeftOut } from "./exclusions.ts";
import { contentsOf } from "./listed-files.ts";
import { dependencyNames, PACKAGE_JSON } from "./package-json.ts";

const PACKAGE_NAME = /^(@[\w~-][\w.~-]*\/)?[\w~-][\w.~-]*$/;
/** Only a cycle through several versions of the same packages nests so deep, and that would never end. */
const MAX_NESTING = 32;

/** Copies `names` with all that they need, from any installer's layout into plain folders that resolve alike. */
export function bundledPackages(build: Build, names: string[]): BuiltFile[] {
  /** From a folder of the root to the installed package that it copies. */
  const placed = new Map<string, string>();
  const queue = [{ place: ".", dir: build.source.dir, required: names, optional: [] as string[] }];
  for (const { place, dir, required, optional } of queue) {
    for (const name of new Set([...required, ...optional])) {
      const installed = PACKAGE_NAME.test(name) ? findInstalled(dir, name) : undefined;
      if (!installed || place.split("node_modules").length > MAX_NESTING) {
        if (!optional.includes(name)) reportMissing(build, name);
        continue;
      }
      const visible = candidates(place, name, posix).find((path) => placed.has(path));
      if (visible && placed.get(visible) === installed) continue;
      const target = posix.join(visible ? place : ".", "node_modules", name);
      placed.set(target, installed);
      const path = join(installed, PACKAGE_JSON);
      const manifest = asRecord(parseJson(readFileSync(path), path));
      const extras = Object.keys(asRecord(manifest.optionalDependencies));
      queue.push({ place: target, dir: installed, required: dependencyNames(manifest), optional: extras });
    }
  }
  // A package that is linked from a workspace comes with all that lies in its folder.
  const { isSecret } = readExclusions(build.source.dir);
  function ships(path: string, file: string): boolean {
    if (!isSecret(path, file)) return true;
    build.report(secretLeftOut(path));
    return false;
  }
  return [...placed].flatMap(([place, dir]) => filesOf(dir, place, ships));
}

function findInstalled(from: string, name: string): string | undefined {
  const found = candidates(from, name, { dirname, join }).find((dir) => existsSync(join(dir, PACKAGE_JSON)));
  return found && realpathSync(found);
}

/** Where Node looks for a package, nearest first. */
function candidates(from: string, name: string, path: Pick<typeof posix, "dirname" | "join">): string[] {
  const parent = path.dirname(from);
  return [path.join(from, "node_modules", name), ...(parent === from ? [] : candidates(parent, name, path))];
}

function filesOf(dir: string, place: string, ships: (path: string, file: string) => boolean): BuiltFile[] {
  return [...contentsOf(dir, ["node_modules", ".git"])]
    .filter(([path, type]) => type === "file" && ships(`${place}/${path}`, join(dir, path)))
    .map(([path]) => ({
      path: `${place}/${path}`,
      bytes: readFileSync(join(dir, path)),
      executable: (statSync(join(dir, path)).mode & 0o100) !== 0,
      kind: "copy",
      origin: place,
    }));
}

function reportMissing(build: Build, name: string): void {
  build.report({
    code: "BUILD_NOT_SELF_CONTAINED",
    severity: "error",
    message: `${name} has to ship inside the npm package, but no installed copy can be used`,
    location: { file: PACKAGE_JSON },
    hint: "Run `npm install`",
  });
}
