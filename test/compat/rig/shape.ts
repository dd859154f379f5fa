/** The key paths of the JSON value `before`, each with its type, that `after` lacks. */
export function lostKeys(before, after) {
  const kept = new Set(keyPaths(after, "$"));
  return [...new Set(keyPaths(before, "$"))].filter((path) => !kept.has(path));
}

/** `null` stands for a key of any type. Rows are told apart by `kind`, so that a new kind hides no loss in an old one. */
function keyPaths(value, path) {
  if (value === undefined) return [];
  if (value === null) return [path];
  if (Array.isArray(value)) {
    return [path, `${path}: array`, ...value.flatMap((row) => keyPaths(row, `${path}[${row?.kind ?? ""}]`))];
  }
  const entries = typeof value === "object" ? Object.entries(value) : [];
  return [path, `${path}: ${typeof value}`, ...entries.flatMap(([key, inner]) => keyPaths(inner, `${path}.${key}`))];
}
