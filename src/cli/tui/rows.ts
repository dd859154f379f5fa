import { type Mode, readingsOf, type Verdict } from "../../model/manifest/selectors.ts";
import { selectorsWithoutTarget, type Target } from "../../model/manifest/targets.ts";
import { currentDraft, SERVERS_GROUP, STRAYS_GROUP, type State } from "./state.ts";

/** A line of the tree: a target, the heading of a group, or a selector that has no target. */
export interface Row {
  id: string;
  type: "target" | "group" | "stray";
  label: string;
  depth: number;
  /** The canonical selectors that a key sets or clears here. */
  selectors: string[];
  target?: Target;
  canOpen?: boolean;
}

/** Folded targets are not visited. */
export function rowsOf(state: State): Row[] {
  const { targets, open } = state;
  const rows: Row[] = [];
  function add(target: Target, depth: number): void {
    const { selector: id, name, type, children } = target;
    const label = type === "folder" ? `${name}/` : name;
    rows.push({ id, type: "target", label, depth, selectors: [id], target, canOpen: children.length > 0 });
    if (open.has(id)) for (const child of children) add(child, depth + 1);
  }
  function addGroup(id: string, label: string, selectors: string[]): boolean {
    if (selectors.length > 0) rows.push({ id, type: "group", label, depth: 0, selectors, canOpen: true });
    return open.has(id);
  }

  for (const target of targets.packages) add(target, 0);
  const servers = targets.servers.map(({ selector }) => selector);
  if (addGroup(SERVERS_GROUP, "MCP servers", servers)) for (const target of targets.servers) add(target, 1);
  const strays = selectorsWithoutTarget(targets, currentDraft(state).mode);
  if (addGroup(STRAYS_GROUP, "Selectors that match nothing", strays.flatMap(readingsOf))) {
    for (const id of strays) rows.push({ id, type: "stray", label: id, depth: 1, selectors: readingsOf(id) });
  }
  return rows;
}

/** Whether a target is on, and the selector that says so. Without one, the base does. */
export function standingOf(mode: Mode, verdicts: Map<string, Verdict>, target: Target): { isOn: boolean; by?: string } {
  const verdict = verdicts.get(target.selector);
  if (verdict) return { isOn: verdict === "enable", by: target.selector };
  return target.parent ? standingOf(mode, verdicts, target.parent) : { isOn: mode.base === "all" };
}

export function descendantsOf({ children }: Target): Target[] {
  return children.flatMap((child) => [child, ...descendantsOf(child)]);
}
