// The rows of `install --check`.
import type { Installed } from "../../model/agent/settings.ts";
import { fetchable, type MergePlan, type Plan, problemOf, stateOf } from "./plan.ts";

export interface Row {
  agent: string;
  file: string;
  key: string | null;
  entry: string | null;
  state: "missing" | "changed" | "extra" | "not-installed" | "personal" | "unknown";
}

type DriftEntry = Pick<Row, "key" | "entry" | "state">;

/** `installed` is absent if the agent could not be asked. */
export function driftRows({ request, merge, wholeFiles }: Plan, installed: Installed[] | undefined): Row[] {
  const { agent } = request;
  return [
    ...(merge ? driftOf(merge, installed).map((found) => ({ agent, file: merge.destination.path, ...found })) : []),
    ...wholeFiles.flatMap(({ destination, state }) =>
      state ? [{ agent, file: destination.path, key: null, entry: null, state }] : [],
    ),
  ];
}

export function isDrift({ state }: Row, keepExtra: boolean): boolean {
  return state === "extra" ? !keepExtra : state !== "personal" && state !== "unknown";
}

function driftOf(merge: MergePlan, installed: Installed[] | undefined): DriftEntry[] {
  const inFile = merge.differences.flatMap(({ state, path, entry }): DriftEntry[] =>
    state === "kept" ? [] : [{ key: path.join("."), entry: entry?.label ?? null, state }],
  );
  const inAgent = fetchable(merge)
    .filter(({ entry }) => !stateOf(merge, entry) && (!installed || problemOf(entry, installed)))
    .map(
      ({ entry }): DriftEntry => ({
        key: entry.key,
        entry: entry.label,
        state: installed ? "not-installed" : "unknown",
      }),
    );
  return [...inFile, ...inAgent];
}
