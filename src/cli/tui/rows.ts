import { type Selectable, unmatchedSelectors } from "../../model/manifest/selectables.ts";
import { type Mode, readingsOf, type Verdict } from "../../model/manifest/selectors.ts";
import { currentMode, SERVERS_GROUP, STRAYS_GROUP, type State } from "./state.ts";

/** A line of the tree: a target, the heading of a group, or a selector that has no target. */
export interface Row {
  id: string;
  type: "target" | "group" | "stray";
  label: string;
  depth: number;
  /** The canonical selectors that a key sets or clears here. */
  selectors: string[];
  selectable?: Selectable;
  canOpen?: boolean;
}

/** Folded targets are not visited. */
export function rowsOf(state: State): Row[] {
  const { selectables, open } = state;
  const rows: Row[] = [];
  function add(selectable: Selectable, depth: number): void {
    const { selector: id, name, type, children } = selectable;
    const label = type === "folder" ? `${name}/` : name;
    rows.push({ id, type: "target", label, depth, selectors: [id], selectable, canOpen: children.length > 0 });
    if (open.has(id)) for (const child of children) add(child, depth + 1);
  }
  function addGroup(id: string, label: string, selectors: string[]): boolean {
    if (selectors.length > 0) rows.push({ id, type: "group", label, depth: 0, selectors, canOpen: true });
    return open.has(id);
  }

  for (const selectable of selectables.packages) add(selectable, 0);
  const servers = selectables.servers.map(({ selector }) => selector);
  if (addGroup(SERVERS_GROUP, "MCP servers", servers)) for (const selectable of selectables.servers) add(selectable, 1);
  const strays = unmatchedSelectors(selectables, currentMode(state).mode);
  if (addGroup(STRAYS_GROUP, "Selectors that match nothing", strays.flatMap(readingsOf))) {
    for (const id of strays) rows.push({ id, type: "stray", label: id, depth: 1, selectors: readingsOf(id) });
  }
  return rows;
}

/** Whether a target is on, and the selector that says so. Without one, the base does. */
export function standingOf(
  mode: Mode,
  verdicts: Map<string, Verdict>,
  selectable: Selectable,
): { isOn: boolean; by?: string } {
  const verdict = verdicts.get(selectable.selector);
  if (verdict) return { isOn: verdict === "enable", by: selectable.selector };
  return selectable.parent ? standingOf(mode, verdicts, selectable.parent) : { isOn: mode.base === "all" };
}

export function descendantsOf({ children }: Selectable): Selectable[] {
  return children.flatMap((child) => [child, ...descendantsOf(child)]);
}
