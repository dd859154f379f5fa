import { createHash } from "node:crypto";
import { build } from "vite";
import { expect } from "vitest";
import { enforceBudgets } from "../../web/budgets.mjs";
import { writeFiles } from "../rig/files.ts";
import { test } from "../rig/fixtures.ts";

/** Text that gzip cannot bring under that many kilobytes. */
const noise = (kilobytes, seed) =>
  createHash("shake256", { outputLength: kilobytes * 1000 })
    .update(seed)
    .digest("base64url");

test("the build fails for each part of an app that is over its budget", async ({ scratch }) => {
  writeFiles(scratch, {
    "index.html": '<script type="module" src="/main.js"></script>',
    "main.js": `import "./main.css"; console.log("${noise(171, "main")}", import("./large.js"), import("./small.js"));`,
    "main.css": `a { content: "${noise(31, "style")}" }`,
    "large.js": `console.log("${noise(101, "large")}");`,
    "small.js": `console.log("${noise(90, "small")}");`,
  });

  const building = build({ root: scratch, configFile: false, logLevel: "silent", plugins: [enforceBudgets()] });

  const { message } = await building.catch((error) => error);
  expect(message).toMatch(/initial JavaScript: .* of 170 KB\ninitial CSS: .* of 30 KB\nassets\/large.* of 100 KB/);
  expect(message).not.toContain("small");
});
