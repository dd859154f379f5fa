import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { describe, expect, onTestFinished } from "vitest";
import { REPOSITORY } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";

const PROGRAM = `
  import { readFileSync, writeFileSync } from "node:fs";
  import { withFileLock, withFileLockSync } from "./src/base/file-lock.ts";
  const [task, lock, counter] = process.argv.slice(2);
  const increment = () => writeFileSync(counter, String(Number(readFileSync(counter, "utf8")) + 1));
  if (task === "count") for (let turn = 0; turn < 100; turn++) withFileLockSync(lock, increment);
  else withFileLock(lock, () => (console.log("holding"), readFileSync(0)), () => console.log("waiting"));
`;

describe.for(["the addon", "the fallback"])("with %s", (kind) => {
  /** Outside the repository, the program finds the addon only through NODE_PATH. */
  function contenders(scratch) {
    const program = join(scratch, "program.cjs");
    const stdin = { contents: PROGRAM, resolveDir: REPOSITORY };
    buildSync({ stdin, outfile: program, bundle: true, platform: "node", packages: "external" });
    const env = kind === "the addon" ? { NODE_PATH: join(REPOSITORY, "node_modules") } : {};
    return (task) => {
      const child = spawn(process.execPath, [program, task, join(scratch, "lock"), join(scratch, "counter")], { env });
      onTestFinished(() => void child.kill());
      return child;
    };
  }
  const nextLine = async (child) => String(await once(child.stdout, "data")).trim();

  test("processes take turns", async ({ scratch }) => {
    const run = contenders(scratch);
    writeFileSync(join(scratch, "counter"), "0");

    await Promise.all([1, 2, 3].map(() => once(run("count"), "exit")));

    expect(readFileSync(join(scratch, "counter"), "utf8")).toBe("300");
  });

  test("a killed holder's lock goes to the process that waits", async ({ scratch }) => {
    const run = contenders(scratch);
    const holder = run("hold");
    expect(await nextLine(holder)).toBe("holding");
    expect(existsSync(join(scratch, "lock.held"))).toBe(kind === "the fallback");
    const waiter = run("hold");
    expect(await nextLine(waiter)).toBe("waiting");

    holder.kill("SIGKILL");

    expect(await nextLine(waiter)).toBe("holding");
  });
});
