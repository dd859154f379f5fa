// For an agent that may withhold the user's variables from a server, and may or may not fill in a reference to one.
// The runner gets each under a second name, so a reference left as it was cannot hide a value that was inherited.
const PREFIX = "AGENTPACK_PASSED_";

export function passVariables(names: string[], reference: (name: string) => string): Record<string, string> {
  return Object.fromEntries(names.map((name) => [PREFIX + name, reference(name)]));
}

export function adoptPassedVariables(env: Record<string, string | undefined>): void {
  for (const [key, value] of Object.entries(env).filter(([key]) => key.startsWith(PREFIX))) {
    const name = key.slice(PREFIX.length);
    const isUnfilled = value?.startsWith("${") && value.endsWith(`${name}}`);
    if (value && !isUnfilled) env[name] ||= value;
    delete env[key];
  }
}
