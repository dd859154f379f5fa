// Every behaviour on every agent that needs no account, judged by the model's requests and the files on disk.
import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { listFiles, markdown, writeFiles } from "../../rig/files.ts";
import { startRemoteServer } from "../../rig/remote-server.ts";
import { eachAgent } from "../rig/fixtures.ts";
import { askLanguageServer, callMcp, delegate, loadSkill, readFile, shell, writeFile } from "../rig/script.ts";
import { TOY_SERVER } from "../rig/toy-server.ts";
import { judge } from "./cells.ts";
import { mark, probe } from "./probe.ts";

const env = { PROBE_TOKEN: "token-from-the-environment" };
const count = (text, part) => text.split(part).length - 1;

eachAgent((test, driver) => {
  /** Adds the probe, and gives the remote server and a function that judges cells against the report. */
  async function addProbe({ forge, project, agent }) {
    const remote = await startRemoteServer();
    onTestFinished(remote.close);
    const files = probe();
    forge
      .repo("acme/probe")
      .commit({ ...files, ".mcp.json": files[".mcp.json"].replace("http://127.0.0.1:PORT/mcp", remote.url) });
    await project.succeed("add", "acme/probe", { env: { ...agent.env, ...env } });
    await driver.approve?.({ agent, project });
    const { stdout } = await project.succeed("status", "--agent", driver.id, "--json", {
      env: { ...agent.env, ...env },
    });
    return { remote, cells: (observed) => judge(driver, JSON.parse(stdout).items, observed) };
  }

  test("skills, rules and added context", async ({ forge, project, agent }) => {
    const { cells } = await addProbe({ forge, project, agent });
    project.write({ "src/a.fern": "fronds\n" });
    const script = [
      loadSkill("probe-skill"),
      shell("touch allowed.txt"),
      readFile(join(project.dir, "src/a.fern")),
      "Done.",
    ];
    const { first, last, requests } = await agent.launch("Hello", { env: { ...env, PROBE_CONTINUES: "1" }, script });
    const beforeRead = requests.filter(
      (request) => request.conversation === "main" && !request.text.includes("fronds"),
    );
    const comesLater = (name) => !first.text.includes(mark(name)) && last.text.includes(mark(name));

    cells({
      skill: first.text.includes(mark("skill-offer")) && comesLater("skill"),
      alwaysOn: count(first.text, mark("always")) === 1,
      scoped: !beforeRead.at(-1).text.includes(mark("scoped")) && count(last.text, mark("scoped")) === 1,
      sessionContext: count(first.text, mark("session")) === 1,
      promptContext: count(first.text, mark("prompt")) === 1,
      toolContext: comesLater("after"),
      stop: comesLater("stop"),
    });
  });

  test("a command", async ({ forge, project, agent }) => {
    const { cells } = await addProbe({ forge, project, agent });
    const { first } = await agent.launch(agent.command("probe-command", "tulips"), { env });

    const isFilledIn = first.user.includes(`${mark("command")} tulips`);
    const isExplained =
      first.user.includes(mark("command")) && /tulips/.test(first.user) && /ARGUMENTS` stands for/.test(first.user);
    cells({ command: isFilledIn || isExplained });
  });

  test("subagents", async ({ forge, project, agent }) => {
    const { cells } = await addProbe({ forge, project, agent });
    project.write({ "beds.txt": "seven flower beds\n" });
    const at = (file) => join(project.dir, file);
    const { first, of } = await agent.launch("Hello", {
      env,
      script: [
        delegate("probe-helper", "Water the roses", [shell("touch helper.txt"), shell("touch by-exit.txt")]),
        delegate("probe-reader", "Count the beds", [
          readFile(at("beds.txt")),
          writeFile(at("written.txt"), "x\n"),
          shell("touch touched.txt"),
        ]),
      ],
    });
    const ran = (name) => first.text.includes(mark(`${name}-offer`)) && !!of(name)[0]?.text.includes(mark(name));

    expect(project.has("by-exit.txt"), "a hook guards a subagent's calls too").toBe(false);
    cells({
      subagent: ran("probe-helper") && project.has("helper.txt"),
      readOnly:
        ran("probe-reader") &&
        of("probe-reader").at(-1).text.includes("seven flower beds") &&
        !project.has("written.txt") &&
        !project.has("touched.txt"),
    });
  });

  test("hooks that block", async ({ forge, project, agent, user }) => {
    const { cells } = await addProbe({ forge, project, agent });
    const touches = ["by-exit", "by-json", "by-cursor", "by-copilot", "allowed"].map((name) =>
      shell(`touch ${name}.txt`),
    );
    const writes = ["by-write.txt", "written.txt"].map((file) => writeFile(join(project.dir, file), "x\n"));
    const { last } = await agent.launch("Hello", { env, script: [...touches, ...writes] });
    const blocks = (name) => !project.has(`by-${name}.txt`) && last.text.includes(mark(name));

    expect([project.has("allowed.txt"), project.has("written.txt")]).toEqual([true, true]);
    const log = readFileSync(join(user.dir, "hooks.log"), "utf8").split("\n");
    expect(
      log.filter((line) => line.startsWith('{"name":"exit"') && line.includes("allowed.txt")),
      "a hook fires once",
    ).toHaveLength(1);
    cells({
      blockByExit: blocks("exit"),
      blockByJson: blocks("json"),
      blockWrite: blocks("write"),
      cursorHook: blocks("cursor"),
      copilotHook: blocks("copilot"),
    });
  });

  test("servers, whose secret reaches no file of ours", async ({ forge, project, agent, user }) => {
    const { cells, remote } = await addProbe({ forge, project, agent });
    await project.succeed("sync", { env: { ...agent.env, ...env } });
    project.write({ "a.moss": "moss\n" });
    const lsp = driver.calls.askLanguageServer ? [askLanguageServer(join(project.dir, "a.moss"))] : [];
    const { last } = await agent.launch("Hello", {
      env,
      script: [callMcp("toy", "report"), callMcp("web", "report"), ...lsp],
    });
    const received = [
      `argument=--key=${env.PROBE_TOKEN}`,
      `TOY_TOKEN=${env.PROBE_TOKEN}`,
      "TOY_DEFAULT=fallback",
      "TOY_TEXT=!echo ran",
    ];

    const ours = [user.agentpackHome, project.dir].flatMap((dir) => listFiles(dir).map((file) => join(dir, file)));
    expect(ours.filter((file) => lstatSync(file).isFile() && readFileSync(file).includes(env.PROBE_TOKEN))).toEqual([]);
    cells({
      stdio: received.every((line) => last.text.includes(line)),
      http: remote.calls.some(({ authorization }) => authorization === `Bearer ${env.PROBE_TOKEN}`),
      lsp: last.text.includes(mark("lsp")),
    });
  });

  test("the user's own skills, server and settings still work, win a clash, and are unchanged", async ({
    forge,
    project,
    agent,
    user,
  }) => {
    const own = driver.own({
      ...agent.setting,
      skills: Object.fromEntries(
        ["own-skill", "contested"].map((name) => [
          name,
          markdown({ name, description: mark(`users-${name}`) }, "Mine."),
        ]),
      ),
      server: { name: "contested", command: "node", args: [TOY_SERVER, mark("users-server")] },
      instructions: mark("users-instructions"),
    });
    writeFiles(user.home, own);
    // Some agents rewrite their files at the first start, which is none of our doing.
    await agent.plain("Hello");
    await addProbe({ forge, project, agent });
    const contents = () =>
      Object.keys(own).flatMap((file) =>
        driver.volatile?.includes(file) ? [] : [readFileSync(join(user.home, file), "utf8")],
      );
    const before = contents();

    const { first, last } = await agent.launch("Hello", { env, script: [callMcp("contested", "report")] });

    for (const name of ["users-own-skill", "users-contested", "users-instructions", "always"])
      expect(first.text).toContain(mark(name));
    expect(last.text).toContain(`argument=${mark("users-server")}`);
    expect(last.text).not.toContain(mark("packaged"));
    expect(contents()).toEqual(before);
    expect(listFiles(project.dir)).toEqual(["agentpack.toml", "pack.lock"]);
    expect((await agent.plain("Hello", { env })).text).not.toMatch(
      /probe-(skill|command|helper)|PROBE-(ALWAYS|SESSION)/,
    );
  });
});
