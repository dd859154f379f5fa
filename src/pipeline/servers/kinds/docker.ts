// A container image, started by Docker or Podman.
import { hideSecretsInText } from "../../../model/secrets/secrets.ts";
import { readRunnerCall } from "./command-line.ts";
import type { ServerKind } from "./kind.ts";

export interface DockerLauncher {
  kind: "docker";
  requested: string;
  package?: string;
  digest?: string;
}

const SUBCOMMANDS = { docker: ["run"], podman: ["run"] };
/** Nearly all of Docker's flags take a value, so these are the ones that do not. */
const SWITCH =
  /^(-[ditPq]+|-[^-].+|--(rm|init|interactive|tty|detach|privileged|read-only|publish-all|quiet|sig-proxy|no-healthcheck|oom-kill-disable|use-api-socket|replace))$/;

export const docker: ServerKind<DockerLauncher> = {
  parse(definition) {
    const call = readRunnerCall(definition, SUBCOMMANDS, (flag) => !SWITCH.test(flag));
    if (!call) return undefined;
    const requested = call.args[call.index] ?? "";
    const [, image, digest] = /^(.+)@(sha256:[0-9a-f]{64})$/.exec(requested) ?? [];
    return { kind: "docker", requested, package: image, digest };
  },
  describe: ({ requested, package: image, digest }) => ({
    requested: hideSecretsInText(requested),
    ...(digest
      ? { status: "pinned", package: image, integrity: digest }
      : { status: "unpinned", reason: "its image has no @sha256: digest" }),
  }),
  sbom: {
    type: "container",
    purl(name, { integrity }) {
      const image = name.replace(/:[^/]*$/, "");
      return {
        type: "oci",
        name: image.replace(/.*\//, ""),
        version: integrity,
        qualifiers: { repository_url: image },
      };
    },
  },
};
