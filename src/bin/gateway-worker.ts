// One session of the gateway. It holds the agent's terminal, so that the gateway can come and go.
import { readFully, writeFully } from "../base/descriptors.ts";
import { problemOf } from "../gateway/refusal.ts";
import { openSession } from "../gateway/worker/listen.ts";
import type { WorkerReport } from "../gateway/worker/protocol.ts";
import { loadPty } from "../gateway/worker/pty.ts";
import { program } from "./program.ts";

const report = (outcome: WorkerReport) => writeFully(1, `${JSON.stringify(outcome)}\n`);

loadPty()
  .then((pty) => openSession(JSON.parse(readFully(0)), { pty, program, env: process.env }))
  .then(report, (error) => {
    report({ error: problemOf(error) });
    process.exit(1);
  });
