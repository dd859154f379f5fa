import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { newSource } from "../rig/author.ts";
import { json, skill, writeFiles } from "../rig/files.ts";
import { readJson } from "../rig/stand-in.ts";
import { start } from "../rig/user.ts";
import { eachAgent } from "./rig/fixtures.ts";

const NAMES = ["lint", "notes", "vault"];
const USER_FILE = { claude: ".claude/settings.json", copilot: ".copilot/settings.json", pi: ".pi/agent/settings.json" };
const TRUSTING = { claude: [], copilot: ["--trust-folder"], pi: ["--approve"] };

/** Each is both a plugin and a pi package, with one skill. `lint` requires `vault`, and `broken` what is nowhere. */
function toolsIn(folder) {
  const dependencies = { lint: ["vault"], broken: ["nowhere"] };
  const plugins = [...NAMES, "broken"].map((name) => ({ name, source: `./${name}` }));
  return Object.fromEntries([
    [`${folder}/.claude-plugin/marketplace.json`, json({ name: "shared", owner: { name: "Acme" }, plugins })],
    ...plugins.flatMap(({ name }) => [
      [
        `${folder}/${name}/.claude-plugin/plugin.json`,
        json({ name, version: "1.0.0", dependencies: dependencies[name] }),
      ],
      [`${folder}/${name}/skills/team-${name}/SKILL.md`, skill(`team-${name}`)],
    ]),
  ]);
}

function useTemplate({ id }, project, names, folder = "tools") {
  const template =
    id === "pi"
      ? { packages: names.map((name) => `./${folder}/${name}`) }
      : {
          enabledPlugins: Object.fromEntries(names.map((name) => [`${name}@shared`, true])),
          extraKnownMarketplaces: { shared: { source: { source: "directory", path: `./${folder}` } } },
        };
  project.write({ ...toolsIn(folder), [`.agents/settings/${id}/settings.json`]: json(template) });
}

const install = (agent, project, ...flags) => project.run("install", agent.id, ...flags, { env: agent.env });

/** Applies the template, and gives the tools whose skills then reach the model. */
async function apply(agent, project, flags, args = []) {
  const result = await install(agent, project, ...flags);
  expect(result.exitCode, result.stdout + result.stderr).toBe(0);
  const scope = flags.filter((flag) => flag !== "--yes");
  expect(await install(agent, project, "--check", "--json", ...scope)).toMatchObject({ exitCode: 0, stdout: "[]\n" });
  const { text } = await agent.plain("Hello", { args });
  return { ...result, loaded: NAMES.filter((name) => text.includes(`team-${name}`)) };
}

eachAgent(
  (test, { id }) => {
    const required = id === "claude" ? ["vault"] : [];

    test("a template's extensions load, and go when it drops them", async ({ agent, project, user }) => {
      const file = join(user.home, USER_FILE[id]);
      const personal = { mine: 1, ...(existsSync(file) && readJson(file)) };
      writeFiles(user.home, { [USER_FILE[id]]: json(personal) });

      useTemplate(agent, project, ["lint", "notes"]);
      const first = await apply(agent, project, ["--yes"]);
      expect(first.loaded).toEqual(["lint", "notes", ...required]);
      expect(first.stderr.includes('Add "vault@shared": true')).toBe(id === "copilot");

      useTemplate(agent, project, ["lint"]);
      expect((await apply(agent, project, [])).loaded).toEqual(["lint", ...required]);

      useTemplate(agent, project, ["notes"], "moved");
      expect((await apply(agent, project, ["--yes"])).loaded).toEqual(["notes"]);
      expect(Object.entries(readJson(file)).slice(0, Object.keys(personal).length)).toEqual(Object.entries(personal));
    });

    test("at project scope they load from a file that holds no path of this machine", async ({
      agent,
      project,
      user,
    }) => {
      // Copilot reads the file only in a repository.
      await start("git", ["init"], { cwd: project.dir, env: user.env }).done;
      useTemplate(agent, project, ["lint"]);
      const { loaded, stdout } = await apply(agent, project, ["--yes", "--scope=project"], TRUSTING[id]);
      expect(loaded).toEqual(["lint", ...required]);
      expect(JSON.stringify(readJson(stdout.split("\n")[0]))).not.toContain(user.dir);
      const own = join(user.home, USER_FILE[id]);
      expect(JSON.stringify(existsSync(own) && readJson(own))).not.toContain("lint");
    });
  },
  ["claude", "copilot", "pi"],
);

eachAgent(
  (test, { id }) => {
    test("a marketplace in a repository is fetched at its ref", async ({ agent, forge, project }) => {
      const files = Object.entries(toolsIn("")).map(([path, text]) => [path.slice(1), text]);
      const repo = forge.repo("acme/tools");
      repo.commit(Object.fromEntries(files), { tag: "v1" });
      repo.commit({ ".claude-plugin/marketplace.json": "{" });
      const source = { source: "git", url: `${forge.url}/acme/tools.git`, ref: "v1" };
      const template = { enabledPlugins: { "lint@shared": true }, extraKnownMarketplaces: { shared: { source } } };
      project.write({ [`.agents/settings/${id}/settings.json`]: json(template) });

      const { loaded, stderr } = await apply(agent, project, ["--yes"]);
      expect(loaded).toEqual(id === "claude" ? ["lint", "vault"] : ["lint"]);
      expect(stderr.includes('Add "vault@shared": true')).toBe(id === "copilot");
    });
  },
  ["claude", "copilot"],
);

eachAgent(
  (test) => {
    test("a plugin that installs but cannot load is a failure", async ({ agent, project }) => {
      useTemplate(agent, project, ["broken", "notes"]);
      const { exitCode, stderr } = await install(agent, project, "--yes");
      expect([exitCode, stderr]).toEqual([1, expect.stringMatching(/1 extension.*\n {2}broken@shared: .*nowhere/)]);
    });

    test("a plugin from `install --from` outlives a template", async ({ agent, project, user }) => {
      const source = await newSource(user, "kit");
      await source.succeed("build", "--target", "claude");
      await install(agent, project, "--from", join(source.dir, "artifact"));
      useTemplate(agent, project, []);
      await apply(agent, project, ["--yes"]);
      const { enabledPlugins, extraKnownMarketplaces } = readJson(join(user.home, USER_FILE.claude));
      expect(enabledPlugins).toEqual({ "kit@kit-marketplace": true });
      expect(extraKnownMarketplaces).toHaveProperty("kit-marketplace");
    });
  },
  ["claude"],
);

eachAgent(
  (test) => {
    test.for(["user", "project"])(
      "an npm package follows its version at %s scope",
      async (scope, { agent, project, registry }) => {
        for (const version of ["1.0.0", "2.0.0"]) {
          const name = version === "1.0.0" ? "lint" : "notes";
          registry.publish({
            name: "pi-kit",
            version,
            files: { [`skills/team-${name}/SKILL.md`]: skill(`team-${name}`) },
          });
          project.write({ ".agents/settings/pi/settings.json": json({ packages: [`npm:pi-kit@${version}`] }) });
          expect((await apply(agent, project, ["--yes", `--scope=${scope}`], TRUSTING.pi)).loaded).toEqual([name]);
        }
      },
    );
  },
  ["pi"],
);
