import fc from "fast-check";
import { expect, test } from "vitest";
import { parseManifest } from "../../src/model/manifest/manifest.ts";
import { innerFolder, parseSpec, readNetworkUrl } from "../../src/pipeline/resolve/spec.ts";

test.for([
  ["ssh://git@git.example:7999/team/kit.git", { type: "git", url: "ssh://git@git.example:7999/team/kit.git" }],
  ["git@github.com:acme/kit.git", { type: "git" }],
  ["file:///srv/my kit.git", { type: "git" }],
  ["https://me:secret@github.com/acme/kit", { type: "github", source: { repo: "kit" } }],
  [
    "https://git.example/group/sub/kit/-/tree/main/a%20b?ref_type=heads",
    { type: "tree", repository: { url: "https://git.example/group/sub/kit.git" }, segments: ["main", "a b"] },
  ],
  ["github.com/Acme/Kit//A/", { shorthand: "Acme/Kit/A" }],
  ["acme/kit#docs@v1", { source: { plugin: "docs" }, ref: "v1", shorthand: undefined }],
])("the spec %s", ([text, spec]) => {
  expect(parseSpec(text)).toMatchObject(spec);
});

test.for([
  "ssh://-host/kit",
  "ssh://git@-host/kit",
  "git@git.example:-kit",
  "git://git.example/kit",
  "https://git.example",
  "https://git.example/team/kit/-/issues/1",
])("'%s' is no spec", (text) => {
  expect(() => parseSpec(text)).toThrow("does not name a package");
});

test("any text is refused in words, or is a spec that hides logins and stays in its repository", () => {
  const start = fc.constantFrom(
    "",
    "acme/kit",
    "https://github.com/acme/kit/",
    "https://me:secret@git.example/",
    "ssh://",
    "git@",
    "file:",
  );
  const parts = [
    "/",
    "/",
    "a",
    "host",
    "..",
    ".",
    "-",
    "/-/",
    "tree/",
    "blob/",
    "@",
    ":",
    "#",
    "%2e",
    "%",
    "\\",
    " ",
    "\n",
  ];
  const seen = new Set();
  const property = fc.property(start, fc.string({ unit: fc.constantFrom(...parts), size: "small" }), (head, tail) => {
    expect(JSON.stringify(readNetworkUrl(head + tail) ?? "")).not.toContain('"file:');
    let spec: ReturnType<typeof parseSpec>;
    try {
      spec = parseSpec(head + tail);
    } catch (error) {
      expect(error).toMatchObject({ code: "USAGE", message: expect.not.stringContaining("secret") });
      return;
    }
    seen.add(spec.type);
    expect(JSON.stringify(spec)).not.toContain("secret");
    const folder = spec.source?.path ?? spec.segments?.join("/") ?? "";
    expect(innerFolder(`./${folder}`)).toBe(folder);
    if (spec.type !== "git") return;
    const [{ source }] = parseManifest(`[dependencies]\nkit = { git = ${JSON.stringify(spec.url)} }`).dependencies;
    expect(source.url).toBe(spec.url);
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
  expect([...seen]).toEqual(expect.arrayContaining(["github", "git", "path", "name", "tree"]));
});
