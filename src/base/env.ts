export type Env = Readonly<Record<string, string | undefined>>;

export function isSwitchedOn(value: string | undefined): boolean {
  return /^(1|true|yes)$/i.test(value ?? "");
}

export function isSwitchedOff(value: string | undefined): boolean {
  return /^(0|false|no)$/i.test(value ?? "");
}
