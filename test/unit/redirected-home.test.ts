import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "smol-toml";
import { expect } from "vitest";
import { createMirror } from "../../src/launch/home/mirror.ts";
import { recoverMirrors, writeBack } from "../../src/launch/home/write-back.ts";
import { json, listFiles, writeFiles } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";
import { readJson, readText } from "../rig/stand-in.ts";

const CONFIG = '# Mine\ntheme = "dark"\n\n[plugins]\nenabled = ["mine"]\n';

function homeOf(scratch, files, more = {}) {
  const real = writeFiles(join(scratch, "real"), files);
  const ours = { "plugins/agentpack": writeFiles(join(scratch, "generation"), { "plugin.json": "{}" }) };
  const spec = {
    variable: "X",
    real,
    folders: ["plugins"],
    skip: "\\.lock$",
    merged: ["settings.json", "config.toml"],
    ours,
    ...more,
  };
  const homes = join(scratch, "state", "homes");
  const warnings = [];
  let clock = Date.now() / 1000;
  /** Saves as agents do, by a rename that replaces the link. Each save is later than the last. */
  const saveIn = (dir) => (file, content) => {
    mkdirSync(dirname(join(dir, file)), { recursive: true });
    writeFileSync(join(scratch, "draft"), content, { mode: 0o600 });
    utimesSync(join(scratch, "draft"), ++clock, clock);
    renameSync(join(scratch, "draft"), join(dir, file));
  };
  const open = () => {
    const mirror = createMirror(homes, "acme", spec);
    const flush = (hasEnded) => writeBack(mirror, hasEnded, (warning) => warnings.push(warning));
    return {
      mirror,
      path: (file) => join(mirror, "files", file),
      save: saveIn(join(mirror, "files")),
      flush,
      end: () => flush(true),
    };
  };
  return { real, homes, warnings, open, save: saveIn(real), read: (file) => readText(join(real, file)) };
}

test("the mirror shows the user's files beside ours, and new files go back without ours", async ({ scratch }) => {
  const home = homeOf(scratch, { "plugins/mine/plugin.json": "mine", "a.lock": "" }, { create: ["sessions"] });
  const launch = home.open();
  expect(readdirSync(launch.path("plugins"))).toEqual(["agentpack", "mine"]);

  writeFileSync(launch.path("sessions/1.json"), "");
  for (const file of ["login.json", "history/deep/2.json", "b.lock"]) launch.save(file, "new");
  await launch.end();

  expect(listFiles(home.real)).toEqual([
    "a.lock",
    "history/deep/2.json",
    "login.json",
    "plugins/mine/plugin.json",
    "sessions/1.json",
  ]);
  expect(statSync(join(home.real, "login.json")).mode & 0o777).toBe(0o600);
  expect(existsSync(launch.mirror)).toBe(false);
});

test("the later of two refreshed logins stays, whichever launch ends first", async ({ scratch }) => {
  const home = homeOf(scratch, { "login.json": "old" });
  for (const order of [
    [0, 1],
    [1, 0],
  ]) {
    const launches = [home.open(), home.open()];
    launches[0].save("login.json", `earlier ${order}`);
    launches[1].save("login.json", `later ${order}`);
    for (const index of order) await launches[index].end();

    expect(home.read("login.json")).toBe(`later ${order}`);
  }
});

test("signing out removes the login, unless there is a newer one", async ({ scratch }) => {
  const home = homeOf(scratch, { "a.json": "old", "b.json": "old" });
  const launch = home.open();
  for (const file of ["a.json", "b.json"]) rmSync(launch.path(file));
  home.save("b.json", "new");

  await launch.flush(false);
  expect(listFiles(home.real)).toEqual(["a.json", "b.json"]);
  await launch.end();
  expect(listFiles(home.real)).toEqual(["b.json"]);
});

test("two launches keep each other's settings, also over several saves", async ({ scratch }) => {
  const start = { ui: { theme: "dark", vim: false }, gone: 1, both: 0 };
  const home = homeOf(scratch, { "settings.json": json(start) });
  const [one, two] = [home.open(), home.open()];
  one.save("settings.json", json({ ui: { theme: "light", vim: false }, both: 1 }));
  two.save("settings.json", json({ ...start, ui: { theme: "dark", vim: true }, both: 2 }));
  await two.flush(false);
  await one.flush(false);
  two.save("settings.json", json({ ...start, ui: { theme: "dark", vim: true }, both: 2, late: true }));
  await two.end();
  await one.end();

  expect(readJson(join(home.real, "settings.json"))).toEqual({
    ui: { theme: "light", vim: true },
    both: 2,
    late: true,
  });
});

test("a patched file goes back with the user's change and comments, and without our entry", async ({ scratch }) => {
  const patches = { "config.toml": [{ offset: CONFIG.indexOf('"mine"'), length: 0, content: '"agentpack", ' }] };
  const home = homeOf(scratch, { "config.toml": CONFIG }, { patches });
  const launch = home.open();
  const seen = readText(launch.path("config.toml"));
  expect(parse(seen).plugins.enabled).toEqual(["agentpack", "mine"]);

  launch.save("config.toml", seen.replace("dark", "light").replace('"mine"', '"mine", "more"'));
  await launch.end();

  expect(home.read("config.toml")).toBe('# Mine\ntheme = "light"\n\n[plugins]\nenabled = ["mine", "more"]\n');
});

test("a settings file that does not parse stays, and the agent's copy is kept", async ({ scratch }) => {
  const home = homeOf(scratch, { "settings.json": "{}" });
  const launch = home.open();
  home.save("settings.json", '{"cut');
  launch.save("settings.json", '{"theme": "light"}');
  await launch.end();

  expect(home.read("settings.json")).toBe('{"cut');
  expect(readText(home.warnings[0].split(" is at ")[1])).toBe('{"theme": "light"}');
});

test("recovery brings back what a dead launch left, and leaves a running one alone", async ({ scratch }) => {
  const home = homeOf(scratch, { "login.json": "old" });
  const [dead, running] = [home.open(), home.open()];
  dead.save("login.json", "refreshed");
  rmSync(join(dead.mirror, "users"), { recursive: true });

  await recoverMirrors(home.homes, () => {});

  expect([home.read("login.json"), existsSync(dead.mirror), existsSync(running.mirror)]).toEqual([
    "refreshed",
    false,
    true,
  ]);
});
