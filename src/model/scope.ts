/** Where an item is declared, from the weakest to the strongest. In a clash, a stronger item replaces a weaker one. */
export const SCOPES = ["package", "manifest", "overlay"] as const;
export type Scope = (typeof SCOPES)[number];

/** Whether the user writes it, and so can mend it. */
export function isUsersOwn({ scope }: { scope: Scope }): boolean {
  return scope !== "package";
}
