// The variables by which a package's text names its own folders.

export const ROOT_VARIABLES = [
  "CLAUDE_PLUGIN_ROOT",
  "CURSOR_PLUGIN_ROOT",
  "COPILOT_PLUGIN_ROOT",
  "PLUGIN_ROOT",
  "extensionPath",
];
export const DATA_VARIABLES = ["CLAUDE_PLUGIN_DATA", "COPILOT_PLUGIN_DATA", "PLUGIN_DATA"];

/** For the project's folder. */
export const PROJECT_VARIABLES = [
  "CLAUDE_PROJECT_DIR",
  "CURSOR_PROJECT_DIR",
  "COPILOT_PROJECT_DIR",
  "GEMINI_PROJECT_DIR",
  "workspaceFolder",
  "workspaceRoot",
  "workspacePath",
];
/** Every variable that is ours to fill in, and not the user's to set. */
export const PLACE_VARIABLES = [
  ...ROOT_VARIABLES,
  ...DATA_VARIABLES,
  ...PROJECT_VARIABLES,
  "workspaceFolderBasename",
  "userHome",
  "pathSeparator",
];

export interface Roots {
  root: string;
  data: string;
}

const REFERENCE = new RegExp(`\\$\\{(${[...ROOT_VARIABLES, ...DATA_VARIABLES].join("|")})(?::?-[^{}]*)?\\}`, "g");

export function fillRoots(text: string, { root, data }: Roots): string {
  return text.replace(REFERENCE, (_reference, name: string) => (DATA_VARIABLES.includes(name) ? data : root));
}

export function mentionsRoots(text: string): boolean {
  return text.search(REFERENCE) >= 0;
}

/** Scripts read these too, so replacing them in a command line is not enough. */
export function rootEnvironment({ root, data }: Roots): Record<string, string> {
  return Object.fromEntries([
    ...ROOT_VARIABLES.filter((name) => name.endsWith("_ROOT")).map((name) => [name, root]),
    ...DATA_VARIABLES.map((name) => [name, data]),
  ]);
}
