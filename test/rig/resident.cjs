// Runs the built program once for each message, in one process; see residents.ts. Each run evaluates the bundle anew,
// so it inherits no state. It ends as a process does: when the event loop is empty, with its exit handlers, and with
// its files closed, which releases its locks.
const fs = require("node:fs");
const { dirname } = require("node:path");

const [node, , program, endMark] = process.argv;

const openFiles = new Set();
const { openSync, closeSync } = fs;
fs.openSync = (...args) => {
  const descriptor = openSync(...args);
  openFiles.add(descriptor);
  return descriptor;
};
fs.closeSync = (descriptor) => {
  openFiles.delete(descriptor);
  closeSync(descriptor);
};

process.on("message", ({ args, cwd, env }) => {
  process.chdir(cwd);
  process.argv = [node, program, ...args];
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  process.channel.unref();
  process.once("beforeExit", finish);
  for (const file of Object.keys(require.cache)) if (file.startsWith(dirname(program))) delete require.cache[file];
  module.children = [];
  require(program);
});

function finish() {
  const exitCode = process.exitCode ?? 0;
  for (const listener of process.listeners("exit")) listener(exitCode);
  for (const event of process.eventNames()) if (/^(exit|SIG.*)$/.test(event)) process.removeAllListeners(event);
  for (const descriptor of openFiles) fs.closeSync(descriptor);
  process.exitCode = undefined;
  // Windows cannot delete a folder that a process is in.
  process.chdir(__dirname);
  process.channel.ref();
  for (const stream of [1, 2]) fs.writeSync(stream, `${endMark}${exitCode}\n`);
}
