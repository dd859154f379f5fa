// What each system's service manager is told. All of it is data, so that any system's can be tested anywhere.
import { join } from "node:path";
import type { Env } from "../../base/env.ts";
import { userDirectory } from "../../model/home.ts";
import START_SCRIPT from "./start.sh?raw";

export interface Service {
  name: string;
  /** Either may be gone by the next login, so each manager runs a script that then looks for another. */
  node: string;
  program: string;
  args: string[];
  variables: Record<string, string>;
  /** A folder of ours. */
  dir: string;
  log: string;
}

/** A command. With `mayFail`, it only clears up what may not be there. */
export interface Step {
  argv: string[];
  mayFail?: boolean;
}

export interface Manager {
  title: string;
  /** The first one says whether the service is installed. */
  files: { path: string; content: string | Buffer }[];
  /** After the files are written. */
  install: Step[];
  start: Step[];
  stop: Step[];
  /** Before the files are removed. */
  uninstall: Step[];
}

export const MANAGERS: Partial<Record<NodeJS.Platform, (service: Service, env: Env) => Manager>> = {
  linux: systemd,
  darwin: launchd,
  win32: taskScheduler,
};

function throughStartScript({ node, program, args, dir }: Service) {
  const script = { path: join(dir, "start.sh"), content: START_SCRIPT };
  return { script, command: ["/bin/sh", script.path, node, program, ...args] };
}

function systemd(service: Service, env: Env): Manager {
  const { name, variables } = service;
  const { script, command } = throughStartScript(service);
  const unit = `${name}.service`;
  const control = (...args: string[]) => ({ argv: ["systemctl", "--user", ...args] });
  const quote = (word: string) => JSON.stringify(word).replaceAll("%", "%%");
  const lines = [
    "[Unit]",
    "Description=agentpack gateway",
    "",
    "[Service]",
    // Variables are expanded in the arguments, but not in the program's path.
    `ExecStart=${command.map((word, index) => quote(index > 0 ? word.split("$").join("$$") : word)).join(" ")}`,
    ...Object.entries(variables).map(([key, value]) => `Environment=${quote(`${key}=${value}`)}`),
    "# The agents' workers outlive the gateway.",
    "KillMode=process",
    "Restart=on-failure",
    "RestartSec=5",
    "",
    "[Install]",
    "WantedBy=default.target",
    "",
  ];
  const path = join(env.XDG_CONFIG_HOME || join(userDirectory(env), ".config"), "systemd", "user", unit);
  return {
    title: "systemd",
    files: [{ path, content: lines.join("\n") }, script],
    install: [control("daemon-reload"), control("enable", unit)],
    start: [control("start", unit)],
    stop: [control("stop", unit)],
    uninstall: [{ ...control("disable", "--now", unit), mayFail: true }],
  };
}

function launchd(service: Service, env: Env): Manager {
  const { name, variables, log } = service;
  const { script, command } = throughStartScript(service);
  const path = join(userDirectory(env), "Library", "LaunchAgents", `${name}.plist`);
  const domain = `gui/${process.getuid?.()}`;
  const control = (...args: string[]) => ({ argv: ["launchctl", ...args] });
  const unload = { ...control("bootout", `${domain}/${name}`), mayFail: true };
  const string = (text: string) => `<string>${escapeXml(text)}</string>`;
  const entries = Object.entries({
    Label: string(name),
    ProgramArguments: `<array>${command.map(string).join("")}</array>`,
    EnvironmentVariables: `<dict>${Object.entries(variables)
      .map(([key, value]) => `<key>${escapeXml(key)}</key>${string(value)}`)
      .join("")}</dict>`,
    RunAtLoad: "<true/>",
    KeepAlive: "<dict><key>SuccessfulExit</key><false/></dict>",
    AbandonProcessGroup: "<true/>",
    StandardErrorPath: string(log),
  }).map(([key, value]) => `  <key>${key}</key>${value}\n`);
  const content = `<?xml version="1.0" encoding="UTF-8"?>\n<plist version="1.0"><dict>\n${entries.join("")}</dict></plist>\n`;
  return {
    title: "launchd",
    files: [{ path, content }, script],
    install: [unload],
    start: [{ ...control("bootstrap", domain, path), mayFail: true }, control("kickstart", `${domain}/${name}`)],
    stop: [unload],
    uninstall: [unload],
  };
}

/** A task has no variables of its own, so it runs a batch file that sets them. */
function taskScheduler({ name, node, program, args, variables, dir, log }: Service, env: Env): Manager {
  const [definition, script] = [join(dir, "service.xml"), join(dir, "service.cmd")];
  const control = (verb: string, ...args: string[]) => ({ argv: ["schtasks", verb, "/TN", name, ...args] });
  const quote = (word: string) => `"${word.replaceAll("%", "%%").replace(/["\r\n]/g, "")}"`;
  const run = (...words: string[]) => `${[...words, ...args].map(quote).join(" ")} 2>${quote(log)}`;
  const batch = [
    "@echo off",
    "chcp 65001 >nul",
    'set "LOGIN_PATH=%PATH%"',
    ...Object.entries(variables).map(([key, value]) => `set ${quote(`${key}=${value}`)}`),
    `if exist ${quote(node)} if exist ${quote(program)} goto installed`,
    'set "PATH=%LOGIN_PATH%;%PATH%"',
    `if exist ${quote(program)} goto other_node`,
    `agentpack ${run()}`,
    "exit /b",
    ":other_node",
    `node ${run(program)}`,
    "exit /b",
    ":installed",
    run(node, program),
    "",
  ];
  const user = `<UserId>${escapeXml(`${env.USERDOMAIN}\\${env.USERNAME}`)}</UserId>`;
  const task = [
    '\ufeff<?xml version="1.0" encoding="UTF-16"?>',
    '<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">',
    `  <Triggers><LogonTrigger>${user}</LogonTrigger></Triggers>`,
    `  <Principals><Principal>${user}<LogonType>InteractiveToken</LogonType></Principal></Principals>`,
    "  <Settings>",
    "    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>",
    "    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>",
    "    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>",
    "  </Settings>",
    `  <Actions><Exec><Command>"${escapeXml(script)}"</Command></Exec></Actions>`,
    "</Task>",
    "",
  ];
  return {
    title: "Task Scheduler",
    files: [
      { path: definition, content: Buffer.from(task.join("\r\n"), "utf16le") },
      { path: script, content: batch.join("\r\n") },
    ],
    install: [control("/Create", "/XML", definition, "/F")],
    start: [control("/Run")],
    // The task ends with the gateway's process, which is stopped by itself so that the workers go on.
    stop: [],
    uninstall: [{ ...control("/Delete", "/F"), mayFail: true }],
  };
}

function escapeXml(text: string): string {
  return text.replace(/[<>&"\r\n]/g, (character) => `&#${character.charCodeAt(0)};`);
}
