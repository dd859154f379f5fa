import { readFileSync } from "node:fs";
import { hasCode } from "./errors.ts";

const ENDED = "ended";

/** Tells a process from a later one with the same pid. Empty where the system does not say cheaply. */
export function startTimeOf(pid: number): string {
  if (process.platform !== "linux") return "";
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    // The name in parentheses may hold spaces; the start time is the 20th field after it.
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    // A process that has ended stays until its parent asks, which in a container may be never.
    return fields[0] === "Z" ? ENDED : (fields[19] ?? "");
  } catch {
    return "";
  }
}

export function isRunning(pid: number, startTime = ""): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (hasCode(error, "ESRCH")) return false;
  }
  const actual = startTimeOf(pid);
  return actual !== ENDED && (actual === "" || startTime === "" || actual === startTime);
}

/** Blocks this process. */
export function pause(ms: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}
