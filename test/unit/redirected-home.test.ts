import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "smol-toml";
import { expect } from "vitest";
import { createMirror } from "../../src/pipeline/launch/home/mirror.ts";
import { recoverMirrors, writeBack } from "../../src/pipeline/launch/home/write-back.ts";
import { json, link, listFiles, writeFiles } from "../rig/files.ts";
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
  /** What the backups hold that were named since the last call. */
  const backups = () => warnings.splice(0).map((warning) => readText(warning.split(" is at ")[1]));
  return { real, homes, warnings, backups, open, save: saveIn(real), read: (file) => readText(join(real, file)) };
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
    expect(home.backups()).toEqual([`earlier ${order}`]);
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

test("removing a copied folder removes the user's files, but none behind the user's link", async ({ scratch }) => {
  const work = writeFiles(join(scratch, "work"), { "src/a.js": "" });
  const home = homeOf(scratch, { "plugins/own/a.js": "", "plugins/dev": link(work) }, { copied: "^plugins/" });
  const launch = home.open();

  for (const name of ["own", "dev"]) rmSync(launch.path(`plugins/${name}`), { recursive: true });
  await launch.end();

  expect([existsSync(join(home.real, "plugins/own/a.js")), listFiles(work)]).toEqual([false, ["src/a.js"]]);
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
  expect(home.backups().map((text) => JSON.parse(text).both)).toEqual([1]);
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
  expect(home.backups()).toEqual(['{"theme": "light"}']);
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

test("a file that cannot be written is backed up with a warning, and holds up nothing", async ({ scratch }) => {
  // Root may write to any folder, but nobody can make a draft beside a name of this length.
  const stuck = "s".repeat(250);
  const home = homeOf(scratch, { [`../${stuck}`]: "{}", "settings.json": link(`../${stuck}`) });
  const dead = home.open();
  dead.save("settings.json", '{"theme": "light"}');
  dead.save("token.json", "refreshed");
  await dead.flush(false);
  expect([home.read("token.json"), home.warnings]).toEqual(["refreshed", []]);
  rmSync(join(dead.mirror, "users"), { recursive: true });

  // While there is no room for a backup either, the mirror stays.
  writeFiles(home.homes, { "../backups": "" });
  await recoverMirrors(home.homes, (warning) => home.warnings.push(warning));
  expect(home.warnings.splice(0)).toEqual([expect.stringContaining(`${dead.mirror} are not saved yet`)]);
  rmSync(join(home.homes, "../backups"));

  await recoverMirrors(home.homes, (warning) => home.warnings.push(warning));
  expect([home.backups(), existsSync(dead.mirror)]).toEqual([['{"theme": "light"}'], false]);
});

test.for([
  [
    "config.toml",
    "\ufeff# Mine\r\na = 1.0\r\n\r\n# Next\r\n[t]\r\n",
    "a = 1\nb = 2\n[t]\n[u.v]\nw = true\n",
    "\ufeff# Mine\r\na = 1.0\r\nb = 2\r\n\r\n# Next\r\n[t]\r\n\r\n[u.v]\r\nw = true\r\n",
  ],
  ["config.toml", "# Mine\n[t]\nx = 1 # one\n", "b = 2\n[t]\nx = 3\n", "b = 2\n# Mine\n[t]\nx = 3 # one\n"],
  [
    "config.toml",
    "# Mine\n[[s]]\nx = 1 # one\n",
    "[[s]]\nx = 1\n[[s]]\nx = 2\n",
    "# Mine\n[[s]]\nx = 1 # one\n\n[[s]]\nx = 2\n",
  ],
  ["settings.json", '\ufeff{\r\n\t"a": 1.0\r\n}', '{"a": 1, "b": 2}', '\ufeff{\r\n\t"a": 1.0,\r\n\t"b": 2\r\n}'],
])("a merge into %s keeps every other byte (%#)", async ([file, before, saved, after], { scratch }) => {
  const home = homeOf(scratch, { [file]: before }, { patches: { [file]: [] } });
  const launch = home.open();
  launch.save(file, saved);
  await launch.end();
  expect(home.read(file)).toBe(after);
});

test("a file in Windows-1252 is not merged into", async ({ scratch }) => {
  const before = Buffer.from("# Café\na = 1\n", "latin1");
  const home = homeOf(scratch, { "config.toml": before }, { patches: { "config.toml": [] } });
  const launch = home.open();
  launch.save("config.toml", "a = 2\n");
  await launch.end();

  expect(readFileSync(join(home.real, "config.toml"))).toEqual(before);
  expect(home.warnings).toEqual([expect.stringContaining("line 1: this is not UTF-8")]);
});
