export type Env = Readonly<Record<string, string | undefined>>;

/** Windows ignores the case of a variable's name, but a copy of its environment does not. */
export function valueInAnyCase(env: Env, name: string): string | undefined {
  return env[name] ?? Object.entries(env).find(([key]) => key.toUpperCase() === name.toUpperCase())?.[1];
}

export function isSwitchedOn(value: string | undefined): boolean {
  return /^(1|true|yes)$/i.test(value ?? "");
}

export function isSwitchedOff(value: string | undefined): boolean {
  return /^(0|false|no)$/i.test(value ?? "");
}
