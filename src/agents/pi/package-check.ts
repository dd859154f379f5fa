// pi installs a package's dependencies by itself, so a mistake in them would show only on a user's machine.
import type { Code } from "../../base/codes.ts";
import { asRecord, unique } from "../../base/values.ts";
import {
  authoredJson,
  bundledNames,
  dependencyNames,
  PACKAGE_JSON,
  stringsOf,
} from "../../features/build/package-json.ts";
import type { Build } from "../../model/agent/build.ts";

const PI_RESOURCES = ["extensions", "skills", "prompts", "themes"];
const PI_MODULE = /^(@earendil-works\/pi-(ai|agent-core|coding-agent|tui)|typebox)$/;

export function checkPiPackage(build: Build): void {
  const manifest = authoredJson(build, PACKAGE_JSON);
  if (!manifest || (manifest.pi === undefined && !stringsOf(manifest.keywords).includes("pi-package"))) return;
  const fail = (code: Code, message: string, hint: string) =>
    build.report({ code, severity: "error", message, location: { file: PACKAGE_JSON }, hint });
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
