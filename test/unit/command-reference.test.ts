import { expect, test } from "vitest";
import { commandReference } from "../rig/command-reference.ts";

test("docs/reference/commands.md is current (run this file with --update to renew it)", async () => {
  await expect(commandReference()).toMatchFileSnapshot("../../docs/reference/commands.md");
});
