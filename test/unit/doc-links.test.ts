import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, test } from "vitest";
import { listFiles, REPOSITORY } from "../rig/files.ts";

const filesIn = (...folders) =>
  folders.flatMap((folder) => listFiles(join(REPOSITORY, folder)).map((file) => `${folder}/${file}`));
const read = (file) => readFileSync(resolve(REPOSITORY, file), "utf8");

const PAGES = ["README.md", "CONTRIBUTING.md", "CHANGELOG.md", ...filesIn("docs", "example", "templates")].filter(
  (file) => file.endsWith(".md"),
);

test("every relative link in Markdown leads to a file, and to a heading if it names one", () => {
  const broken = PAGES.flatMap((page) =>
    linksOf(page)
      .filter((link) => !exists(link))
      .map(({ written }) => `${page}: ${written}`),
  );

  expect(broken).toEqual([]);
});

test("every page of the manual that the code names exists", () => {
  const broken = filesIn("src", "web", "scripts", "templates", "bench")
    .filter((file) => !file.includes("/node_modules/"))
    .flatMap((file) =>
      [...read(file).matchAll(/(?<![\w/.-])(docs\/[\w/.-]*\w)(?:#([\w-]+))?/g)]
        .filter(([, path, anchor]) => !exists({ path: join(REPOSITORY, path), anchor }))
        .map(([written]) => `${file}: ${written}`),
    );

  expect(broken).toEqual([]);
});

test("the manual's index, or the list of agents, links to every page", () => {
  const listed = ["docs/README.md", "docs/reference/agents.md"].flatMap(linksOf).map(({ path }) => path);
  const pages = PAGES.filter((page) => page.startsWith("docs/") && page !== "docs/README.md");

  expect(pages.filter((page) => !listed.includes(join(REPOSITORY, page)))).toEqual([]);
});

function linksOf(page) {
  const prose = withoutCodeBlocks(read(page)).replace(/(`+).+?\1/g, "code");
  return [...prose.matchAll(/\]\((?![a-z]+:)([^)\s]+)\)/g)].map(([, written]) => {
    const [path, anchor] = written.split("#");
    return { written, anchor, path: path ? join(REPOSITORY, dirname(page), path) : join(REPOSITORY, page) };
  });
}

function exists({ path, anchor }) {
  return existsSync(path) && (!anchor || anchorsOf(path).includes(anchor));
}

/** As GitHub makes them. The number that it adds to a repeated heading is not accepted, since an edit can shift it. */
function anchorsOf(page) {
  return [...withoutCodeBlocks(read(page)).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );
}

const withoutCodeBlocks = (text) => text.replace(/^ *```[\s\S]*?^ *```/gm, "");
