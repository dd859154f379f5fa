// Which of a package's text is searched for hidden characters.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { decodeText } from "../../base/text.ts";
import { isRecord } from "../../base/values.ts";
import type { Observation } from "./findings.ts";
import type { Audited, Files } from "./places.ts";
import { findHiddenCharacters } from "./unicode.ts";

const PROSE = /\.(md|mdc|mdx|markdown|txt|rst|tmpl)$/i;

export function checkTexts({ source, content }: Audited, files: Files): Observation[] {
  const defining = new Set(content.items.map(({ path }) => path));
  const skillFolders = content.items.flatMap((item) => (item.kind === "skill" ? [item.dir && `${item.dir}/`] : []));

  const written = source.entries.flatMap(({ type, path }) => {
    const isProse = defining.has(path) || PROSE.test(path);
    const bytes = type === "file" ? readFileSync(join(source.dir, path)) : Buffer.of();
    const text = isProse || !isBinary(bytes) ? decodeText(bytes) : "";
    const inName = findHiddenCharacters(path).map(({ code, message }) => ({
      code,
      message: `${message} in the file's name`,
      line: 1,
    }));
    // A whole repository as a package brings its tests and vendored code, to which nothing points a model.
    const isRead = isProse || skillFolders.some((folder) => path.startsWith(folder));
    return [...inName, ...findHiddenCharacters(text)].map((hit) => ({
      path,
      observation: {
        code: hit.code,
        message: hit.message,
        location: files.placeOf(path, hit),
        severity: isRead ? undefined : ("warning" as const),
      },
    }));
  });

  // JSON and YAML can spell a character as an escape, which only the parsed item shows.
  const escaped = content.items.flatMap((item) =>
    findHiddenCharacters(stringsIn("fields" in item ? item.fields : item).join("\n"))
      .filter(({ code }) => !written.some(({ path, observation }) => path === item.path && observation.code === code))
      .map(({ code, message }) => ({
        code,
        message: `${message}, written as escapes`,
        location: files.find(item.path, files.textOf(item.path).match(/\\(u(db40|20[026]|fe)|U000)/i)?.[0] ?? ""),
      })),
  );
  return [...written.map(({ observation }) => observation), ...escaped];
}

/** Every key and text in parsed data. */
export function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  if (Array.isArray(value)) return value.flatMap(stringsIn);
  return isRecord(value) ? Object.entries(value).flatMap(stringsIn) : [];
}

function isBinary(bytes: Buffer): boolean {
  return bytes.includes(0) && !["fffe", "feff"].includes(bytes.toString("hex", 0, 2));
}
