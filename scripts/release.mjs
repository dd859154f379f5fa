// Makes the files of a release, or with --check validates them. docs/contributing/releasing.md has the steps.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import {
  CHECKSUMS,
  checksummedAssets,
  digestOf,
  findProblems,
  INSTALLERS,
  installSection,
  NOTES,
  tarballOf,
} from "./release/assets.mjs";
import { packTarball } from "./release/tarball.mjs";
import { fail, root } from "./support.mjs";

const { values } = parseArgs({
  options: { url: { type: "string" }, out: { type: "string" }, check: { type: "boolean" } },
});
const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const release = { version, url: downloadAddress(values.url ?? process.env.AGENTPACK_RELEASE_URL) };
const dir = resolve(values.out ?? join(root, "release"));

if (!values.check) makeRelease();
const problems = findProblems(dir, release);
if (problems.length > 0) fail(`The release in ${dir} is not valid:\n  ${problems.join("\n  ")}`);
console.log(`agentpack ${version} is in ${dir}, to be served from ${release.url}`);

function downloadAddress(setting) {
  const how = "Pass `-- --url <address>` or set AGENTPACK_RELEASE_URL; {version} in it stands for the version.";
  if (!setting) fail(`A release needs the address that its files will be served from. ${how}`);
  const url = setting.replaceAll("{version}", version).replace(/\/+$/, "");
  // It stands unquoted in the install commands, which people paste into a shell.
  if (!/^(https:\/\/|http:\/\/(127\.0\.0\.1|localhost)[:/])[\w.:/%+~-]+$/.test(url))
    fail(`${url} is no plain https address. ${how}`);
  return url;
}

function makeRelease() {
  const notes = notesOf(readFileSync(join(root, "CHANGELOG.md"), "utf8"));
  mkdirSync(dir, { recursive: true });
  packTarball(dir);
  const settings = { VERSION: version, URL: release.url, CHECKSUM: digestOf(join(dir, tarballOf(version))) };
  for (const [name, { quote }] of Object.entries(INSTALLERS)) {
    const template = readFileSync(join(root, "scripts", "release", name), "utf8");
    writeFileSync(
      join(dir, name),
      template.replace(/@([A-Z]+)@/g, (_placeholder, key) => quote(settings[key])),
    );
  }
  writeFileSync(
    join(dir, CHECKSUMS),
    checksummedAssets(version)
      .map((name) => `${digestOf(join(dir, name))}  ${name}\n`)
      .join(""),
  );
  writeFileSync(join(dir, NOTES), `${installSection(release)}${notes}\n`);
}

function notesOf(changelog) {
  const section = changelog.split(/^## /m).find((text) => text.startsWith(`${version}\n`));
  return (
    section?.slice(version.length).trim() ||
    fail(`CHANGELOG.md has no section \`## ${version}\`. Write what changes for users.`)
  );
}
