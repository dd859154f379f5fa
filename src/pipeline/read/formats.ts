// How each agent reads a package that was published for it.
import { decodeText } from "../../base/text.ts";
import { isForPi, merge } from "./detect.ts";
import { findFile, readFile } from "./files.ts";
import {
  at,
  CLAUDE_MANIFEST,
  CODEX_MANIFEST,
  CURSOR_MANIFEST,
  copilotFolders,
  GEMINI_MANIFEST,
  OMP_MANIFEST,
  type PackageLayout,
  PI_MANIFEST,
  TOML,
} from "./layouts.ts";
import type { Reading } from "./reading.ts";

const PORTABLE_MANIFEST = "plugin.json";
const CLAUDES_DOCUMENTS = { only: /\.md$/, takesStrays: true };
/** The store writes these where a package has only another agent's. They are nobody's choice. */
const STUB =
  /^\{\n {2}"description": ".*",\n(?: {2}"displayName": ".*",\n)? {2}"name": ".*",\n {2}"version": ".*"\n\}$/;

/** Where the kinds are that a format lacks, in a package that has no other. */
export const PLAIN: PackageLayout = {
  manifests: [],
  folders: {
    skill: at("skills"),
    command: [...at("commands"), { path: "prompts", only: /\.prompt\.md$/i }],
    subagent: [...at("agents"), { path: "chatmodes", only: /\.chatmode\.md$/i }],
    rule: [...at("rules"), { path: "instructions", only: /\.instructions\.md$/i }],
  },
  configs: {
    hooks: at("hooks/hooks.json"),
    mcpServers: at("mcp.json", ".mcp.json"),
    lspServers: at(".lsp.json"),
  },
};

const CLAUDE: PackageLayout = {
  format: "claude",
  manifests: [CLAUDE_MANIFEST],
  folders: {
    skill: [
      { path: "skills", isFlat: true },
      { path: "commands", isFlat: true },
    ],
    command: [{ path: "commands", ...CLAUDES_DOCUMENTS }],
    subagent: [{ path: "agents", ...CLAUDES_DOCUMENTS }],
    rule: PLAIN.folders.rule,
  },
  configs: { ...PLAIN.configs, mcpServers: at(".mcp.json") },
  replaces: ["commands", "agents"],
  listed: { skill: { isFlat: true }, command: { takesStrays: true }, subagent: { takesStrays: true } },
};

const CODEX: PackageLayout = {
  format: "codex",
  manifests: [CODEX_MANIFEST],
  folders: { skill: at("skills") },
  configs: { hooks: at("hooks/hooks.json", "hooks.json"), mcpServers: PLAIN.configs.mcpServers },
  replaces: ["skills", "hooks", "mcpServers"],
  lacks: ["command", "subagent", "rule", "lsp"],
};

const CURSOR: PackageLayout = {
  format: "cursor",
  manifests: [CURSOR_MANIFEST],
  folders: PLAIN.folders,
  configs: { ...PLAIN.configs, lspServers: [] },
  replaces: ["skills", "commands", "agents", "rules", "hooks", "mcpServers"],
  lacks: ["lsp"],
};

const COPILOTS_FOLDERS = copilotFolders("com.github.copilot");
const COPILOT: PackageLayout = {
  ...merge([
    COPILOTS_FOLDERS,
    { ...PLAIN, configs: { ...PLAIN.configs, hooks: at("hooks/hooks.json", "hooks.json") } },
    { manifests: [], folders: {}, configs: { lspServers: at("lsp.json") } },
  ]),
  format: "copilot",
  manifests: [PORTABLE_MANIFEST, ".github/plugin/plugin.json", ".plugin/plugin.json"],
  replaces: ["skills", "commands", "agents", "hooks"],
};

const OMP: PackageLayout = { ...PLAIN, format: "omp", manifests: [OMP_MANIFEST], replaces: ["commands", "agents"] };

const GEMINI: PackageLayout = {
  format: "gemini",
  manifests: [GEMINI_MANIFEST],
  folders: {
    skill: at("skills"),
    command: [{ path: "commands", only: TOML, flavor: "gemini" }],
    subagent: at("agents"),
  },
  configs: { hooks: PLAIN.configs.hooks },
  lacks: ["command", "rule", "lsp"],
};

const PI: PackageLayout = {
  format: "pi",
  manifests: [PI_MANIFEST],
  folders: {},
  configs: {},
  lacks: ["command", "subagent", "rule", "hook", "mcp", "lsp"],
};

/** Whether the package declares the portable format of the Agent Plugins specification. */
export function isAgentPlugin(reading: Reading): boolean {
  return /"\$schema"\s*:\s*"[^"]*agent-plugins/.test(textAt(reading, PORTABLE_MANIFEST) ?? "");
}

function textAt({ root, tree, limits }: Reading, path: string): string | undefined {
  const file = findFile(root, path);
  return file && (file.size <= limits.configBytes ? decodeText(readFile(tree, file)) : "");
}

/** The layout of each format that the package is published in, with its one manifest. The nearest for others is first. */
export function publishedLayouts(reading: Reading): PackageLayout[] {
  const textOf = (path: string) => textAt(reading, path);
  const isPublished = (path: string) => textOf(path) !== undefined && !STUB.test(textOf(path) ?? "");
  const withManifest = (layout: PackageLayout, ...candidates: string[]) => {
    const manifest = [...candidates, ...layout.manifests].find(isPublished);
    return manifest ? [{ ...layout, manifests: [manifest] }] : [];
  };
  const vendors = [CLAUDE, CODEX, CURSOR].flatMap((layout) => withManifest(layout));
  // Stubs are made from a manifest or from agentpack.toml. Without either, the manifest only looks like one.
  const looksLikeStub = vendors.length === 0 && textOf(CLAUDE_MANIFEST) && textOf("agentpack.toml") === undefined;
  const others = [
    ...(looksLikeStub ? [CLAUDE] : []),
    ...vendors,
    ...withManifest(COPILOT),
    ...withManifest(OMP),
    ...withManifest(GEMINI),
    ...(isForPi(reading) ? [PI] : []),
  ];
  if (!isAgentPlugin(reading)) return others;
  const codex = withManifest(CODEX, PORTABLE_MANIFEST);
  const replaced = others.flatMap((layout) => (layout.format === "codex" ? codex : layout));
  return vendors.some(({ format }) => format === "codex") ? replaced : [...others, ...codex];
}
