import type { Document, Item } from "../model/items.ts";

export type DocumentItem = Extract<Item, Document>;
export type DocumentKind = DocumentItem["kind"];
/** The manifest keys that take JSON, inline or by path. */
export type ConfigKey = "hooks" | "mcpServers" | "lspServers";

/** Where one family of packages keeps its items. */
export interface Layout {
  /** A tree with one of these files has this layout. */
  markers: string[];
  /** In reading order: a later one wins. */
  manifests: string[];
  folders: Partial<Record<DocumentKind, string[]>>;
  configs: Partial<Record<ConfigKey, DefaultConfig[]>>;
  /** Files that are always-on rules, whatever their name or frontmatter. */
  contextFiles?: string[];
}

export interface DefaultConfig {
  path: string;
  /** A manifest that replaces this file by having the key. */
  unlessDeclaredIn?: string;
}

export const SKILL_FILE = "SKILL.md";

/** A kind's key in a manifest, which is also the name of its folder. */
export const LIST_KEYS = { skill: "skills", command: "commands", subagent: "agents", rule: "rules" } as const;

export const DOCUMENT_SUFFIX = /(?:\.(?:agent|instructions|prompt))?\.mdc?$/i;

/** Files for people, and their translations such as `README.de.md`. */
export const NOT_AN_ITEM =
  /^(?:README|CHANGELOG|LICEN[SC]E|NOTICE|CONTRIBUTING|SECURITY|CODE_OF_CONDUCT|AGENTS|CLAUDE|GEMINI)\./;

export const CATALOGS = [
  ".claude-plugin/marketplace.json",
  ".cursor-plugin/marketplace.json",
  ".agents/plugins/marketplace.json",
  ".omp-plugin/marketplace.json",
  ".codex-plugin/marketplace.json",
  ".github/plugin/marketplace.json",
];

const CODEX_MANIFEST = ".codex-plugin/plugin.json";
const MANIFESTS = [
  ".omp-plugin/plugin.json",
  CODEX_MANIFEST,
  ".cursor-plugin/plugin.json",
  ".claude-plugin/plugin.json",
];
const ITEM_ROOTS = ["", ".claude/", ".cursor/", ".opencode/", ".agents/", ".grok/", ".omp/"];

const inItemRoots = (folder: string) => ITEM_ROOTS.map((root) => root + folder);

export const PLUGIN: Layout = {
  markers: [...MANIFESTS, "agentpack.toml"],
  manifests: MANIFESTS,
  folders: {
    skill: inItemRoots("skills"),
    command: inItemRoots("commands"),
    subagent: inItemRoots("agents"),
    rule: inItemRoots("rules"),
  },
  configs: {
    hooks: [{ path: "hooks/hooks.json" }, { path: "hooks.json", unlessDeclaredIn: CODEX_MANIFEST }],
    mcpServers: [{ path: "mcp.json" }, { path: ".mcp.json" }],
    lspServers: [{ path: ".lsp.json" }],
  },
};

/** Everything beside its `SKILL.md` is a support file. */
export const BARE_SKILL: Layout = { markers: [SKILL_FILE], manifests: [], folders: {}, configs: {} };

/** A project's `.agents/` folder. */
export const OVERLAY_LAYOUT: Layout = {
  markers: [],
  manifests: [],
  folders: { skill: ["skills"], command: ["commands"], subagent: ["agents"], rule: ["rules"] },
  configs: { hooks: [{ path: "hooks/hooks.json" }], mcpServers: [{ path: "mcp.json" }] },
  contextFiles: ["AGENTS.md", "CLAUDE.md"],
};

/** The first match counts. A tree that matches none is read as a plugin without a manifest. */
export const LAYOUTS = [PLUGIN, BARE_SKILL];
