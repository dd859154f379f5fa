// With `--require`, making a link fails as it does on exFAT.
require("node:fs").symlinkSync = () => {
  throw Object.assign(new Error("EPERM: operation not permitted, symlink"), { code: "EPERM", syscall: "symlink" });
};
