const PATHS_SHOWN = 10;

export function listSome(paths: string[]): string {
  const more = paths.length > PATHS_SHOWN ? ` and ${paths.length - PATHS_SHOWN} more` : "";
  return paths.slice(0, PATHS_SHOWN).join(", ") + more;
}
