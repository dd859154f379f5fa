// Installs the pinned peers, then runs the benchmarks with no network but loopback. Arguments name the groups to run.
import { installThenIsolate } from "./isolation.mjs";
import { loadTypeScript } from "./load-typescript.mjs";

const bench = await loadTypeScript("bench/main.ts");
await installThenIsolate(bench.install, bench.run);
