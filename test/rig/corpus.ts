// Published packages, kept outside the repository. Their text is test data, and their code is never run.
import { existsSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join, resolve } from "node:path";
import { extract } from "tar";
import { describe, test } from "vitest";
import { draftPath, publishDirectory } from "../../src/base/files.ts";
import { REPOSITORY } from "./files.ts";

const CORPUS = resolve(process.env.AGENTPACK_TEST_CORPUS || join(REPOSITORY, "..", "shared", "corpus"));

export const hasCorpus = existsSync(join(CORPUS, "inventory.json"));

/** `name` is the archive's, and the catalog's key in the inventory; `repo` is its GitHub `owner/repo`. */
export const CATALOGS = [
  ["anthropics/claude-plugins-official", "340e33aef211d95769d252324854497af871dafe"],
  ["anthropics/skills", "9d2f1ae187231d8199c64b5b762e1bdf2244733d"],
  ["cursor/plugins", "195d9359bdc2890f83745df69927528ad4538406"],
  ["openai/plugins", "3fdeeb4970a1fa176ccabf873ae64fd6053cb2b0"],
].map(([repo, commit]) => ({ name: repo.replace("/", "-"), repo, commit }));

/** A `describe` for tests over the corpus. Without it they are skipped aloud, or fail when `CI` is set. */
export function describeCorpus(title, body) {
  if (hasCorpus) return describe(title, body);
  const absence = `there is no corpus at ${CORPUS}; set AGENTPACK_TEST_CORPUS`;
  return test(title, ({ skip }) => {
    if (process.env.CI) throw new Error(`CI needs these tests, but ${absence}`);
    console.warn(`Skipped "${title}": ${absence}`);
    skip(absence);
  });
}

/** `{ catalog, path, module, expected }` for each package; `expected` is its record in the inventory. */
export function corpusPackages() {
  const inventory = JSON.parse(readFileSync(join(CORPUS, "inventory.json"), "utf8"));
  return CATALOGS.flatMap((catalog) =>
    Object.entries(inventory[catalog.name]).map(([path, expected]) => ({
      catalog,
      path,
      module: `github.com/${catalog.repo}/${path}`,
      expected,
    })),
  );
}

/** A catalog's archive, for `forge.publish`. */
export const catalogArchive = ({ name }) => readFileSync(join(CORPUS, `${name}.tar.gz`));

/** The folder of a catalog (or its `name`), laid out like its repository. All test processes share it: only read it. */
export function unpackCatalog(catalog) {
  const name = catalog.name ?? catalog;
  const file = join(CORPUS, `${name}.tar.gz`);
  const { size, mtimeMs } = statSync(file);
  const parent = join(tmpdir(), `agentpack-corpus-${userInfo().username}`);
  const dir = join(parent, `${name}-${size}-${Math.round(mtimeMs)}`);
  if (existsSync(dir)) return dir;

  const draft = draftPath(parent);
  mkdirSync(draft, { recursive: true });
  extract({ file, cwd: draft, strip: 1, sync: true, noMtime: true, preserveOwner: false });
  publishDirectory(draft, dir);
  return dir;
}

/** Puts a catalog on the forge under its real repository and commit id. */
export function serveCatalog(forge, { name, repo, commit }) {
  forge.publish(repo, { commit, archive: readFileSync(join(CORPUS, `${name}.tar.gz`)) });
}

/** The files that were left out of a catalog's archive, as `{ path, executable, size }`. */
export function omittedFiles(catalog) {
  return readFileSync(join(CORPUS, "omitted.tsv"), "utf8")
    .split("\n")
    .map((line) => line.split("\t"))
    .filter(([name]) => name === (catalog.name ?? catalog))
    .map(([, path, mode, size]) => ({ path, executable: mode === "100755", size: Number(size) }));
}
