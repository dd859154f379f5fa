// Preloaded into agentpack. It counts the calls that change the disk, and from the chosen one on it either dies by
// SIGKILL or fails them as a full disk would. Without a choice, it prints the count at the end. The fault
// `kill-at-rename` counts renames alone.
const fs = require("node:fs");

const { FAULT, FAULT_AT } = process.env;
const NEED_SPACE = ["mkdirSync", "writeFileSync", "writeSync", "copyFileSync", "symlinkSync", "fsyncSync"];
const { writeSync } = fs;
let count = 0;

const CALLS = {
  full: NEED_SPACE,
  kill: [...NEED_SPACE, "renameSync", "rmSync", "chmodSync"],
  "kill-at-rename": ["renameSync"],
};

for (const name of CALLS[FAULT]) {
  const original = fs[name];
  fs[name] = (target, ...rest) => {
    const changesDisk = target !== 1 && target !== 2 && !(name === "mkdirSync" && fs.existsSync(target));
    if (changesDisk && ++count >= Number(FAULT_AT)) {
      if (FAULT !== "full") process.kill(process.pid, "SIGKILL");
      throw Object.assign(new Error("ENOSPC: no space left on device"), {
        code: "ENOSPC",
        syscall: name,
        path: target,
      });
    }
    return original(target, ...rest);
  };
}
if (!FAULT_AT) process.on("exit", () => writeSync(1, `${count}`));
