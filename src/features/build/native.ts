// Dependencies that an agent resolves by itself. A mistake in them shows only on a user's machine, so look now.
import semver from "semver";
import { findExecutable } from "../../base/executable.ts";
import { runProgramSync } from "../../base/run-program.ts";
import { asRecord, isRecord, unique } from "../../base/values.ts";
import type { Build } from "../../model/agent/build.ts";
import type { Context } from "../../model/context.ts";
import type { RequiredPlugin } from "../../model/package/content.ts";
import { authoredJson, bundledNames, dependencyNames, PACKAGE_JSON, stringsOf } from "./package-json.ts";

const PLUGIN_MANIFEST = ".claude-plugin/plugin.json";
const MARKETPLACE = ".claude-plugin/marketplace.json";
const ALLOWLIST = "allowCrossMarketplaceDependenciesOn";
const NAME = /^[A-Za-z0-9][\w.-]*$/;
const PI_RESOURCES = ["extensions", "skills", "prompts", "themes"];
const PI_MODULE = /^(@earendil-works\/pi-(ai|agent-core|coding-agent|tui)|typebox)$/;

/** `tags` are those of the source's repository, from `repositoryTags`. */
export function checkNativeDependencies(build: Build, tags: string[] = []): void {
  checkMarketplace(build, readRequiredPlugins(build));
  checkTags(build, tags);
  checkPiPackage(build);
}

/** None without Git, or outside a repository. */
export function repositoryTags({ env, cwd }: Context, dir: string): string[] {
  const git = findExecutable("git", env, cwd);
  if (!git) return [];
  const { status, stdout } = runProgramSync(git, ["for-each-ref", "--format=%(refname:strip=2)", "refs/tags/*--v*"], {
    cwd: dir,
    env,
  });
  return status === 0 ? stdout.split("\n").filter(Boolean) : [];
}

function readRequiredPlugins(build: Build): RequiredPlugin[] {
  const invalid = (message: string): [] => {
    build.report({
      code: "NATIVE_DEPENDENCY_INVALID",
      severity: "error",
      message,
      path: PLUGIN_MANIFEST,
      targets: [],
      recovery: 'List each as "name", "name@marketplace" or {"name": …, "version": "^1.2.0", "marketplace": …}',
    });
    return [];
  };
  const { dependencies = [] } = build.identity.fields;
  if (!Array.isArray(dependencies)) return invalid("`dependencies` is not a list");
  return dependencies.flatMap((entry) => {
    const result = parseRequirement(entry);
    return typeof result === "string" ? invalid(`the dependency ${JSON.stringify(entry)} ${result}`) : result;
  });
}

/** Gives the requirement, or what is wrong with it. */
function parseRequirement(entry: unknown): RequiredPlugin | string {
  if (typeof entry === "string") {
    const [name, marketplace, ...rest] = entry.split("@");
    const hasRange =
      rest.length > 0 || (marketplace && /^[\d^~<>=*]/.test(marketplace) && semver.validRange(marketplace));
    return hasRange ? "has more than a marketplace after `@`" : parseRequirement({ name, marketplace });
  }
  if (!isRecord(entry)) return "is neither a string nor an object";
  const { name, marketplace, version } = entry;
  if (!isName(name)) return "has no valid name";
  if (marketplace !== undefined && !isName(marketplace)) return "has no valid marketplace name";
  if (version === undefined) return { name, marketplace };
  const isRange = typeof version === "string" && semver.validRange(version) !== null;
  return isRange ? { name, marketplace, range: version } : "has a `version` that is no semver range";
}

function isName(value: unknown): value is string {
  return typeof value === "string" && NAME.test(value);
}

/** Without the allowlist, an install can report success and leave the dependency out. */
function checkMarketplace(build: Build, required: RequiredPlugin[]): void {
  const named = unique(required.flatMap(({ marketplace }) => marketplace ?? []));
  const catalog = named.length > 0 && authoredJson(build, MARKETPLACE);
  if (!catalog) return;
  const allowed = [catalog.name, ...stringsOf(catalog[ALLOWLIST])];
  for (const marketplace of named.filter((name) => !allowed.includes(name))) {
    build.report({
      code: "NATIVE_CROSS_MARKETPLACE",
      severity: "error",
      message: `a dependency is in the marketplace \`${marketplace}\`, which ${MARKETPLACE} does not allow`,
      path: MARKETPLACE,
      targets: [],
      recovery: `Add "${marketplace}" to \`${ALLOWLIST}\` at the top of that file`,
    });
  }
}

function checkTags(build: Build, tags: string[]): void {
  const prefix = `${build.identity.name}--v`;
  const tag = prefix + build.identity.version;
  if (tags.includes(tag) || !tags.some((other) => other.startsWith(prefix))) return;
  build.report({
    code: "NATIVE_TAG_MISSING",
    severity: "warning",
    message: `other versions are tagged, but ${tag} is not, so no plugin's version range can select this one`,
    targets: [],
    recovery: `When you release it, run \`git tag ${tag}\` and push the tag`,
  });
}

function checkPiPackage(build: Build): void {
  const manifest = authoredJson(build, PACKAGE_JSON);
  if (!manifest || (manifest.pi === undefined && !stringsOf(manifest.keywords).includes("pi-package"))) return;
  const fail = (code: Uppercase<string>, message: string, recovery: string) =>
    build.report({ code, severity: "error", message, path: PACKAGE_JSON, targets: [], recovery });
  const pi = asRecord(manifest.pi);
  const dependencies = dependencyNames(manifest);
  const bundled = bundledNames(manifest);

  const used = PI_RESOURCES.flatMap((key) => stringsOf(pi[key])).flatMap(
    (path) => /^\+?(?:\.\/)?node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? [],
  );
  for (const name of unique(used).filter((name) => !dependencies.includes(name) || !bundled.includes(name))) {
    fail(
      "NATIVE_PI_NOT_BUNDLED",
      `\`pi\` loads from node_modules/${name}, which the published package would not hold`,
      `List ${name} in both \`dependencies\` and \`bundledDependencies\``,
    );
  }
  for (const name of dependencies.filter((name) => PI_MODULE.test(name))) {
    fail(
      "NATIVE_PI_HOST_DEPENDENCY",
      `${name} is in \`dependencies\`, but pi provides it`,
      'Move it to `peerDependencies`, with the range "*"',
    );
  }
  if (pi.packages !== undefined) {
    fail(
      "NATIVE_PI_PACKAGES_FIELD",
      "pi ignores `pi.packages`",
      "Bundle a package that this one needs. List optional ones under `packages` in .agents/settings/pi/settings.json",
    );
  }
}
