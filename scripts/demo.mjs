// Adds example/ to a scratch project and prints its delivery report. Nothing outside the scratch folder is touched.
import { cpSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { node, root } from "./support.mjs";

const scratch = mkdtempSync(join(tmpdir(), "agentpack-demo-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

const project = join(scratch, "project");
const home = join(scratch, "home");
cpSync(join(root, "example"), join(project, "release-kit"), { recursive: true });
mkdirSync(home);

// Any other variable could point agentpack at the user's own files.
const PASSED_ON = /^(PATH|PATHEXT|SYSTEMROOT|TERM|LANG|NO_COLOR|FORCE_COLOR)$/i;
const inherited = Object.entries(process.env).filter(([name]) => PASSED_ON.test(name));
const env = { ...Object.fromEntries(inherited), HOME: home, USERPROFILE: home };

for (const args of [["add", "./release-kit", "--yes"], ["status"]]) {
  console.log(`\n$ agentpack ${args.join(" ")}`);
  node([join(root, "dist", "agentpack.cjs"), ...args], { cwd: project, env });
}
