// The gateway that runs for a home, as every other process finds it.
import { rmSync } from "node:fs";
import { hostname, uptime } from "node:os";
import { isRunning } from "../../base/processes.ts";
import { readVersioned, writeVersioned } from "../../base/versioned-json.ts";
import type { Home } from "../../model/home.ts";
import { gatewayPath, runningFile } from "../../pipeline/launch/gateway.ts";
import type { Machine, Problem } from "../api.ts";
import { newId } from "../secrets.ts";

export interface Running {
  pid: number;
  start_time: string;
  machine: string;
  agentpack: string;
  listen: string;
  url: string;
  started_at: string;
  terminal_problem: Problem | null;
}

/** It clears away what a killed gateway has left, so that launches are warm again. */
export function findRunning(home: Home): Running | undefined {
  const running = readVersioned<Running>(runningFile(home));
  if (!running || isStillRunning(running)) return running;
  if (readVersioned<Running>(runningFile(home))?.pid === running.pid) rmSync(runningFile(home), { force: true });
  return undefined;
}

/** Where the system gives no start time, a record from before the last boot could name an unrelated process, which `stop` would kill. */
export function isStillRunning(owner: Pick<Running, "pid" | "start_time" | "started_at">): boolean {
  const isOfThisBoot = () => Date.parse(owner.started_at) > Date.now() - uptime() * 1000;
  return (owner.start_time !== "" || isOfThisBoot()) && isRunning(owner.pid, owner.start_time);
}

/** The id stays when the host's name changes. */
export function identifyMachine(home: Home): Machine {
  const file = gatewayPath(home, "machine.json");
  const known = readVersioned<{ id: string }>(file)?.id;
  const id = known ?? newId();
  if (!known) writeVersioned(file, { id }, { flush: true });
  return { id, name: hostname() };
}
