import { expect } from "vitest";
import { test, upgrade } from "./rig/builds.ts";
import { publish, SESSIONS } from "./rig/sessions.ts";
import { lostKeys } from "./rig/shape.ts";

test.for(Object.keys(SESSIONS))("%s: exit codes and JSON keys stay", async (name, { forge, registry, newUser }) => {
  publish({ forge, registry });
  const projects = [newUser("release"), upgrade(newUser("current"))].map((user) => registry.serve(user).project());

  for (const step of SESSIONS[name]) {
    if (typeof step === "function") {
      for (const project of projects) await step({ project, forge, registry });
      continue;
    }
    const [exitCode, line] = step;
    const [release, current] = await Promise.all(projects.map((project) => project.run(...line.split(" "))));

    expect.soft(release.exitCode, `the release's \`${line}\`\n${release.stderr}`).toBe(exitCode);
    expect.soft(current.exitCode, `\`${line}\`\n${current.stderr}`).toBe(release.exitCode);
    if (/--json|--sarif|^sbom/.test(line)) {
      const printed = current.stdout ? JSON.parse(current.stdout) : undefined;
      expect.soft(lostKeys(JSON.parse(release.stdout), printed), `keys that \`${line}\` lost`).toEqual([]);
    }
  }
});
