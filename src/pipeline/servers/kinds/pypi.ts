// A Python package, started by uv or pipx.
import { hideSecretsInText } from "../../../model/secrets/secrets.ts";
import { flagValue, readRunnerCall } from "./command-line.ts";
import type { ServerKind } from "./kind.ts";

export interface PypiLauncher {
  kind: "pypi";
  requested: string;
  package?: string;
  version?: string;
}

const SUBCOMMANDS = { uvx: [], uv: ["tool", "run"], pipx: ["run"] };
const VALUE_FLAG =
  /^(-[pwicfP]|--(from|spec|with(-editable|-requirements)?|python|(default-|extra-)?index(-url|-strategy)?|find-links|constraints?|overrides?|env-file|directory|project|cache-dir|config-file|pip-args|prerelease|exclude-newer|(refresh|upgrade|reinstall)-package))$/;

export const pypi: ServerKind<PypiLauncher> = {
  parse(definition) {
    const call = readRunnerCall(definition, SUBCOMMANDS, (flag) => VALUE_FLAG.test(flag));
    if (!call) return undefined;
    const { args, index } = call;
    const requested = flagValue(args.slice(0, index), "--from", "--spec") ?? args[index] ?? "";
    const [, name, version] = /^(\w[\w.-]*)(?:\[[^\]]*\])?(?:==([\w.!+-]+)$|[<>=!~@][^/:]*$|$)/.exec(requested) ?? [];
    return { kind: "pypi", requested, package: name, version };
  },
  describe: ({ requested, package: name, version }) => ({
    status: "unpinned",
    requested: hideSecretsInText(requested),
    package: name,
    version,
    reason: "Python packages are not pinned by content",
  }),
  sbom: { type: "application", purl: (name, { version }) => ({ type: "pypi", name, version }) },
};
