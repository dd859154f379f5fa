import { expect } from "vitest";

/** `agentpack(...args)` runs an installed copy. It must have the browser app and the optional terminal package. */
export async function expectWorkingGateway(agentpack) {
  await agentpack("gateway", "start", "--listen", "0");
  try {
    const status = JSON.parse((await agentpack("gateway", "status", "--json")).stdout);
    expect(status).toMatchObject({ running: true, terminal_problem: null });
    expect(await (await fetch(`${status.url}/sessions`)).text()).toContain("/assets/");
  } finally {
    await agentpack("gateway", "stop");
  }
}
