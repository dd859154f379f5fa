// The gateway that runs for a home, as every other process finds it.
import { rmSync } from "node:fs";
import { hostname } from "node:os";
import { isRunning } from "../../base/processes.ts";
import { readVersioned, writeVersioned } from "../../base/versioned-json.ts";
import { gatewayPath, runningFile } from "../../launch/gateway.ts";
import type { Home } from "../../model/home.ts";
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
  if (!running || isRunning(running.pid, running.start_time)) return running;
  if (readVersioned<Running>(runningFile(home))?.pid === running.pid) rmSync(runningFile(home), { force: true });
  return undefined;
}

/** The id stays when the host's name changes. */
export function identifyMachine(home: Home): Machine {
  const file = gatewayPath(home, "machine.json");
  const known = readVersioned<{ id: string }>(file)?.id;
  const id = known ?? newId();
  if (!known) writeVersioned(file, { id }, { flush: true });
  return { id, name: hostname() };
}
