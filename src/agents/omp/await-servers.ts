import { setTimeout as sleep } from "node:timers/promises";

/** omp supplies this module to extensions while they run. */
const MCP_MODULE = "@oh-my-pi/pi-coding-agent/mcp";
const PATIENCE_MS = 10_000;

interface Manager {
  waitForPendingConnections(): Promise<void>;
  refreshAllTools(): Promise<void>;
}

/**
 * A headless omp gives servers a quarter of a second, and never offers the tools of one that answers between then and
 * the session's start. So this waits for them, and has them listed again.
 */
export async function awaitServers(): Promise<void> {
  const { MCPManager } = (await import(MCP_MODULE)) as { MCPManager: { instance(): Manager | undefined } };
  const manager = MCPManager.instance();
  await Promise.race([manager?.waitForPendingConnections(), sleep(PATIENCE_MS, undefined, { ref: false })]);
  await manager?.refreshAllTools();
}
