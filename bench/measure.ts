import { spawn } from "node:child_process";
import { once } from "node:events";

/** Runs a program to its end and gives its output. A failure stops the benchmark, so nothing broken is timed. */
export async function execute({ command, args, input, expectsExit = 0, ...options }) {
  const child = spawn(command, args, options);
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk) => {
      output += chunk;
    });
  }
  child.stdin.on("error", () => {}).end(input);
  const [exitCode] = await once(child, "close");
  if (exitCode !== expectsExit) throw new Error(`${command} ${args.join(" ")} ended with ${exitCode}:\n${output}`);
  return output;
}

/**
 * The median wall time of each contestant, in milliseconds. They take turns, so a busy moment hits all alike, and a
 * first round is thrown away. A contestant is `{ run, prepare?, check? }`; only `run` is timed.
 */
export async function race(rounds, contestants) {
  const times = Object.fromEntries(Object.keys(contestants).map((name) => [name, []]));
  for (let round = 0; round <= rounds; round++) {
    for (const [name, { prepare, run, check }] of Object.entries(contestants)) {
      const state = await prepare?.();
      const start = performance.now();
      const result = await run(state);
      if (round > 0) times[name].push(performance.now() - start);
      await check?.(result, state);
    }
  }
  return Object.fromEntries(
    Object.entries(times).map(([name, all]) => [name, all.sort((a, b) => a - b)[all.length >> 1]]),
  );
}

export function ensure(holds, problem) {
  if (!holds) throw new Error(`The benchmark is not measuring what it says: ${problem}`);
}

const shown = (value) => (value >= 100 ? value.toFixed(0) : value >= 10 ? value.toFixed(1) : value.toFixed(2));

/** One line of the result: `time` as a ratio of `base`, against the largest ratio that is allowed. */
export function ratioRow(work, time, [baseName, base], target) {
  const ratio = time / base;
  return [
    work,
    `${shown(time)} ms`,
    `${ratio.toFixed(2)} × ${baseName} (${shown(base)} ms)`,
    ...verdict(ratio, target, "×"),
  ];
}

export function amountRow(work, amount, unit, target) {
  return [work, `${shown(amount)} ${unit}`, "", ...verdict(amount, target, unit)];
}

function verdict(value, target, unit) {
  return target === undefined ? ["", ""] : [`${target} ${unit}`, value <= target ? "met" : "missed"];
}
