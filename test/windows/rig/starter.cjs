// Runs under Wine. Wine sets PATH and the profile's variables itself, and Node cannot use a Linux pipe there, so this
// starts the program with exactly the job's environment and Windows pipes, and leaves the result in a file.
const { spawn } = require("node:child_process");
const { closeSync, openSync, readdirSync, readFileSync, writeFileSync } = require("node:fs");
const { basename, dirname } = require("node:path");

const SHARE_NOTHING = 0x10000000;
const file = process.argv[2];
const { program, args, cwd, env, input = "", verbatim, locks = [], holds } = JSON.parse(readFileSync(file, "utf8"));

for (const path of locks) openSync(path, SHARE_NOTHING);
if (holds) holdUntilReplaced(holds);

const child = spawn(program, args, { cwd, env, windowsVerbatimArguments: verbatim });
const output = { stdout: "", stderr: "" };
for (const name of ["stdout", "stderr"])
  child[name].setEncoding("utf8").on("data", (text) => {
    output[name] += text;
  });
child.stdin.on("error", () => {}).end(input);
child.on("close", (exitCode) => {
  writeFileSync(`${file}.result`, JSON.stringify({ exitCode, ...output }));
  process.exit();
});

/** As a virus scanner would: the file stays open until a moment after its replacement has been written. */
function holdUntilReplaced(path) {
  const descriptor = openSync(path, "r");
  const timer = setInterval(() => {
    if (!readdirSync(dirname(path)).some((name) => name.startsWith(`.${basename(path)}.`))) return;
    clearInterval(timer);
    setTimeout(() => closeSync(descriptor), 300);
  }, 10);
}
