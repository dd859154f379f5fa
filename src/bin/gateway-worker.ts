// One session of the gateway. It holds the agent's terminal, so that the gateway can come and go.
import { readFully, writeFully } from "../base/descriptors.ts";
import { problemOf } from "../gateway/refusal.ts";
import { openSession } from "../gateway/worker/listen.ts";
import { loadPty } from "../gateway/worker/load-pty.ts";
import type { WorkerOrder, WorkerReport } from "../gateway/worker/protocol.ts";
import { program } from "./program.ts";

const report = (outcome: WorkerReport) => writeFully(1, `${JSON.stringify(outcome)}\n`);

async function open(): Promise<WorkerReport> {
  const order: WorkerOrder = JSON.parse(readFully(0));
  return openSession(order, { pty: await loadPty(order.home), program, env: process.env });
}

open().then(report, (error) => {
  report({ error: problemOf(error) });
  process.exit(1);
});
