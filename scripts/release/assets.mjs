// What a release consists of, and the check that a folder holds all of it.
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const NOTES = "notes.md";
export const CHECKSUMS = "checksums.txt";
export const INSTALLERS = {
  "install.sh": {
    language: "sh",
    quote: (text) => `'${text.replaceAll("'", "'\\''")}'`,
    command: (url) => `curl -fsSL ${url} | sh`,
  },
  "install.ps1": {
    language: "powershell",
    quote: (text) => `'${text.replaceAll("'", "''")}'`,
    command: (url) => `irm ${url} | iex`,
  },
};

export const tarballOf = (version) => `agentpack-${version}.tgz`;
export const digestOf = (file) => createHash("sha256").update(readFileSync(file)).digest("hex");
export const checksummedAssets = (version) => [tarballOf(version), ...Object.keys(INSTALLERS)];

/** The start of the notes: a command for each installer, pinned to this version by its address. */
export function installSection({ url }) {
  return Object.entries(INSTALLERS)
    .map(([name, { language, command }]) => `\`\`\`${language}\n${command(`${url}/${name}`)}\n\`\`\`\n\n`)
    .join("");
}

export function findProblems(dir, release) {
  const assets = checksummedAssets(release.version);
  const missing = [...assets, CHECKSUMS, NOTES].filter((name) => !existsSync(join(dir, name)));
  if (missing.length > 0) return missing.map((name) => `${name} is missing`);

  const read = (name) => readFileSync(join(dir, name), "utf8");
  const checksum = digestOf(join(dir, assets[0]));
  const pinsRelease = ([name, { quote }]) =>
    [release.version, release.url, checksum].every((value) => read(name).includes(quote(value)));
  return [
    ...assets
      .filter((name) => !read(CHECKSUMS).includes(`${digestOf(join(dir, name))}  ${name}\n`))
      .map((name) => `${name} does not match ${CHECKSUMS}`),
    ...Object.entries(INSTALLERS)
      .filter((entry) => !pinsRelease(entry))
      .map(([name]) => `${name} is for another version, address or tarball`),
    ...(read(NOTES).startsWith(installSection(release))
      ? []
      : [`${NOTES} does not begin with the install commands of this version`]),
  ];
}
