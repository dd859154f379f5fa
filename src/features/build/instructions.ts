// What lets a user install a root without agentpack.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { shellLine } from "../../base/shell.ts";
import type { Agent } from "../../model/agent/agent.ts";
import type { Build, Projection } from "../../model/agent/build.ts";
import type { CommandRoute, CopyRoute, Installer } from "../../model/agent/installer.ts";

export const INSTALL_GUIDE = "INSTALL.md";
export const INSTALL_SCRIPT = "install.mjs";

/** Runs after the targets have added their projections, and before the manifest. */
export function addInstallFiles(build: Build, agents: Agent[]): void {
  const { name, version } = build.identity;
  const sections = build.targets.flatMap((target) => {
    const owner = agents.find(({ id }) => id === target);
    if (owner) return [`## ${owner.title}`, ...steps(build, owner, target)];
    return [
      "## Other agents",
      "This folder is an Agent Plugins 1.0.0 plugin. Give it to any agent that loads that format.",
      ...agents
        .filter(({ id, installer }) => installer?.targets.includes(target) && !build.targets.includes(id))
        .flatMap((agent) => [`### ${agent.title}`, ...steps(build, agent, target)]),
    ];
  });
  const guide = [`# Installing ${name} ${version}`, "Run the commands in this folder.", ...sections].join("\n\n");
  const shared = { executable: false, kind: "generated", origin: "the build's install files" } as const;
  build.add({ ...shared, path: INSTALL_GUIDE, bytes: Buffer.from(`${guide}\n`) });

  for (const { installer } of agents) {
    const bundle = installer?.route.kind === "copy" && installer.route.standalone;
    if (bundle && installer.targets.some((target) => build.targets.includes(target))) {
      build.add({ ...shared, path: INSTALL_SCRIPT, bytes: readFileSync(join(build.runtimeDir, bundle)) });
    }
  }
}

export function marketplaceOf(name: string, projection?: Projection): string {
  return projection?.marketplace?.name ?? `${name}-marketplace`;
}

function steps({ identity: { name }, projections }: Build, agent: Agent, target: string): string[] {
  const { installer } = agent;
  if (!installer) return [];
  const projection = projections.find(({ host }) => host === target);
  return installer.route.kind === "copy"
    ? copySteps(name, installer, installer.route)
    : commandSteps(agent.commandLine.executable, installer, installer.route, name, marketplaceOf(name, projection));
}

function commandSteps(program: string, installer: Installer, route: CommandRoute, name: string, marketplace: string) {
  const [scope, ...others] = installer.scopes;
  const lines = (commands: string[][]) => block(commands.map((args) => shellLine([program, ...args])));
  return [
    lines(route.install({ name, marketplace, scope }, "./")),
    installer.afterwards + (others.length > 0 ? ` The other scopes are \`${others.join("` and `")}\`.` : ""),
    "To remove it:",
    lines(route.uninstall({ name, marketplace, scope })),
  ];
}

function copySteps(name: string, { scopes, afterwards }: Installer, route: CopyRoute): string[] {
  const places = scopes.map((scope) => {
    const path = route.destination(name, { scope, userDir: "~", workspace: "<project>", env: {} });
    return `\`${path.replaceAll("\\", "/")}\``;
  });
  const what = `${route.folder ? `\`${route.folder(name)}\`` : "this folder"} to ${places.join(" or ")}`;
  if (!route.standalone) return [`Copy ${what}. ${afterwards}`, "To remove it, delete the copy."];
  return [
    block([`node ${INSTALL_SCRIPT}`]),
    `That copies ${what}. Add \`--replace\` to install over another version. ${afterwards}`,
    "To remove it:",
    block([`node ${INSTALL_SCRIPT} --uninstall`]),
  ];
}

function block(lines: string[]): string {
  return ["```sh", ...lines, "```"].join("\n");
}
