// The programs whose command line does not say all that they run, since they look into the folder that they start in.

/** Maps each program to the files that it reads without being told to. */
const RUNNERS: [programs: string, files: string][] = [
  ["npm pnpm yarn bun", ".npmrc .yarnrc.yml bunfig.toml"],
  ["npx pnpx bunx", ""],
  ["deno", "deno.json deno.jsonc"],
  ["node nodejs tsx ts-node nodemon vite-node jiti", ""],
  ["sh bash zsh dash ksh fish pwsh powershell cmd env sudo nice nohup time timeout xargs dotenv cross-env", ""],
  ["python pypy py perl ruby php lua java kotlin groovy elixir julia rscript dart swift zig", ""],
  ["uv poetry pdm hatch rye", "pyproject.toml"],
  ["pipenv", "Pipfile"],
  ["pixi", "pixi.toml"],
  ["go", "go.mod"],
  ["cargo", "Cargo.toml build.rs src/main.rs .cargo/config.toml"],
  ["make gmake", "Makefile makefile GNUmakefile"],
  ["just", "justfile Justfile .justfile"],
  ["task", "Taskfile.yml Taskfile.yaml"],
  ["mise", "mise.toml .mise.toml"],
  ["nix nix-shell", "flake.nix shell.nix"],
  ["direnv", ".envrc"],
  ["bundle rake rails", "Gemfile Rakefile"],
  ["composer", "composer.json"],
  ["mix", "mix.exs"],
  ["mvn mvnw", "pom.xml"],
  ["gradle gradlew", "build.gradle build.gradle.kts"],
  ["dotnet sbt bazel nx turbo", ""],
  ["compose docker-compose podman-compose", "compose.yaml compose.yml docker-compose.yaml docker-compose.yml"],
];
const FILES = new Map(
  RUNNERS.flatMap(([programs, files]) => programs.split(" ").map((name) => [name, files.split(" ").filter(Boolean)])),
);

/** `undefined` for a word that names no such program. `/usr/bin/python3.12` counts as `python`. */
export function filesReadBy(word: string): string[] | undefined {
  return FILES.get(programOf(word));
}

export function runsPackageScripts(word: string): boolean {
  return ["npm", "pnpm", "yarn", "bun", "node"].includes(programOf(word));
}

export function programOf(word: string): string {
  const name = word.slice(Math.max(word.lastIndexOf("/"), word.lastIndexOf("\\")) + 1).toLowerCase();
  return name.replace(/\.(?:exe|cmd|bat)$/, "").replace(/(?<=[a-z])\d[\d.]{0,8}$/, "");
}
