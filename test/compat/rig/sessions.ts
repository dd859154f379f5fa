// Command lines that both builds run, each in a home of its own.
import { json, skill } from "../../rig/files.ts";
import { publishServer } from "../../rig/locked-server.ts";
import { contract, installProbedClaude, KIT, publishPackages, SERVER, WORKTREE_SPEC } from "./samples.ts";

const MANIFEST = {
  "agentpack.toml": 'name = "shop"\n\n[dependencies]\n"github.com/acme/kit" = ""\n"github.com/acme/notes" = ""\n',
};
const write =
  (files) =>
  ({ project }) =>
    project.write(files);

export function publish({ forge, registry }) {
  publishPackages(forge);
  publishServer(registry, SERVER);
}

/**
 * A step is a function that prepares one build's project, or a line with the release's exit code. That code is stated
 * so that a line which fails in both builds for an unintended reason does not pass.
 */
export const SESSIONS = {
  "usage errors": [
    [0, "--version"],
    [2, "no-such-command"],
    [2, "list --no-such-flag"],
    [2, "add"],
    [2, "sync --frozen --update-lock"],
    [1, "list"],
    [0, "completion bash"],
    [2, "completion no-such-shell"],
  ],
  packages: [
    [0, "init --name shop --version 1.0.0"],
    [1, "init"],
    [0, "add acme/kit acme/notes --no-sync"],
    [1, "add acme/missing"],
    [1, "claude"],
    [0, "trust --yes"],
    [0, "claude"],
    [0, "mcp add toy --yes --no-sync --command npx --args -y srv"],
    [0, "mcp list --json"],
    [0, "list --json"],
    [0, "sbom"],
    ({ forge, registry }) => {
      forge.repo("acme/notes").commit({ "SKILL.md": skill("notes", "Newer.") });
      registry.publish({ name: "srv", version: "2.0.0", bin: "cli.js", files: { "cli.js": SERVER } });
    },
    [1, "outdated --json"],
    [0, "mcp remove toy --no-sync"],
    [1, "mcp remove toy"],
    [0, "update --no-sync"],
    [0, "remove notes --no-sync"],
    [1, "remove notes"],
    [0, "gc"],
    write({ "pack.lock": "lockfile_version = 999\n" }),
    [1, "sync"],
  ],
  "modes and checks": [
    write(MANIFEST),
    [1, "sync --frozen"],
    [0, "sync"],
    [0, "sync --verify-only"],
    [0, "status --json"],
    [2, "status --agent no-such-agent"],
    [0, "mode create review"],
    [0, "mode disable review mcp:db"],
    [0, "mode enable review package:github.com/acme/notes"],
    [0, "mode list --json"],
    [0, "mode show review --json"],
    [1, "--mode no-such-mode status"],
    write({ ".agents/skills/hidden/SKILL.md": skill("hidden", "Left \u202e right \u{e0041}") }),
    [1, "audit --json"],
    [1, "audit --sarif"],
  ],
  "preflight and probes": [
    write({ ...MANIFEST, "contract.json": contract("lint"), "unmet.json": contract("missing"), "bad.json": "{}" }),
    ({ project }) => installProbedClaude(project.user),
    [0, "sync"],
    [0, "trust --yes"],
    [0, "probe --agent claude --json"],
    [0, "preflight --agent claude --receipt latest --json"],
    [2, "preflight --contract bad.json"],
    [3, "preflight --agent claude --contract unmet.json --json"],
    [5, "preflight --agent agy --json"],
    async ({ project }) => project.write({ "codex.json": json(await project.json("probe", "--agent", "codex")) }),
    [0, "probe --agent claude"],
    [0, "config compare codex.json latest --json"],
    [0, "support export latest --output support.json --json"],
    [2, "support export latest --output support.json"],
  ],
  "other places": [
    write({ ...MANIFEST, ...WORKTREE_SPEC }),
    [1, "eject claude"],
    [0, "eject claude --yes"],
    [0, "eject --check"],
    write({ ".claude/skills/lint/SKILL.md": "Edited" }),
    [1, "eject --check"],
    [1, "worktree sync --check"],
    [0, "worktree sync"],
    write({ ".agents/environments/bad.yaml": "setup: 1\n" }),
    [1, "worktree lint --json"],
    [0, "env export team.bundle"],
    [0, "env import team.bundle"],
    [1, "env import team.bundle"],
    [0, "env bind team"],
    [1, "env use missing"],
    [1, "gateway status --json"],
    [1, "service status --json"],
  ],
  plugins: [
    write({ ...KIT, ".agents/settings/claude/settings.json": json({ model: "opus" }) }),
    [0, "new fresh"],
    [0, "build --target claude,codex,cursor --json"],
    [2, "build --target no-such-target"],
    [0, "validate --artifact artifact --no-host-validation --json"],
    [0, "hooks list --json"],
    [0, "install cursor --from artifact"],
    [0, "uninstall cursor kit"],
    write({ "artifact/skills/lint/SKILL.md": "Edited" }),
    [1, "validate --artifact artifact --json"],
    [1, "install claude --check --json"],
  ],
};

/** The lines with `--json` that gateway-routes.test.ts runs beside a gateway. */
export const GATEWAY_LINES = { status: "gateway status --json", setup: "gateway setup --reset --json" };
