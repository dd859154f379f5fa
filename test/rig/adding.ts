// What the tests of `add` share.
import { parse } from "smol-toml";
import { expect } from "vitest";
import { json, plugin, skill } from "./files.ts";

export const declared = (project) => parse(project.read("agentpack.toml")).dependencies;
/** Adds without staging for every agent, which most tests here do not look at. */
export const declare = (project, ...args) => project.succeed("add", "--no-sync", ...args);
export const commits = (project) => parse(project.read("pack.lock")).packages.map(({ commit }) => commit);
export const catalog = (plugins, fields) => ({ ".claude-plugin/marketplace.json": json({ plugins, ...fields }) });
export const under = (dir, files) =>
  Object.fromEntries(Object.entries(files).map(([path, file]) => [`${dir}/${path}`, file]));
export const kit = (name) => plugin(name, { [`skills/${name}/SKILL.md`]: skill(name) });
export const TWO = {
  ...catalog([
    { name: "web", source: "./plugins/web" },
    { name: "db", source: { source: "local", path: "plugins/db" } },
  ]),
  ...under("plugins/web", kit("web")),
  ...under("plugins/db", kit("db")),
};
export const SHARED = {
  ...catalog(["a", "b"].map((name) => ({ name: `only-${name}`, source: "./", skills: [`./skills/${name}`] }))),
  "skills/a/SKILL.md": skill("a"),
  "skills/b/SKILL.md": skill("b"),
};

export async function delivered(project) {
  const { items } = await project.json("status", "--agent", "claude");
  return items.map(({ name }) => name).sort();
}

export async function refusal(project, ...args) {
  const { exitCode, stderr } = await project.run(...args);
  expect(exitCode, stderr).not.toBe(0);
  expect(stderr).toMatch(/^hint: /m);
  return stderr;
}
