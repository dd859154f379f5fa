// A bundle is a gzipped tar of a definition's files and their checksums. An imported bundle is untrusted.
import { gunzipSync, gzipSync } from "node:zlib";
import type { ReadEntry } from "tar";
import { AgentpackError, hasCode, messageOf } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import { parseJson } from "../../base/json.ts";
import { asRecord } from "../../base/values.ts";
import { LOCK_FILE, MANIFEST_FILE } from "../../model/project.ts";
import { DEFINITION_FILES, type Definition } from "./definition.ts";

const INDEX_FILE = "bundle.json";
const SCHEMA_VERSION = 1;
const BLOCK = 512;
const GZIP_SYSTEM_BYTE = 9;
const ANY_SYSTEM = 255;
export const MAX_FILE_BYTES = 4 * 1024 * 1024;
/** Four files, and room for their headers. */
export const MAX_BUNDLE_BYTES = 5 * MAX_FILE_BYTES;

/** The same files give the same bytes: no time, owner or system is recorded. */
export async function packBundle(files: Definition): Promise<Buffer> {
  const { Header } = await import("tar");
  const checksums = Object.fromEntries([...files].map(([name, bytes]) => [name, sha256(bytes)]));
  const index = Buffer.from(`${JSON.stringify({ schema_version: SCHEMA_VERSION, files: checksums }, null, 2)}\n`);
  const blocks = [...new Map([[INDEX_FILE, index], ...files])].flatMap(([path, bytes]) => {
    const header = Buffer.alloc(BLOCK);
    const fields = { path, size: bytes.length, mode: 0o644, uid: 0, gid: 0, mtime: new Date(0) };
    new Header({ ...fields, type: "File" }).encode(header);
    return [header, bytes, Buffer.alloc((BLOCK - (bytes.length % BLOCK)) % BLOCK)];
  });
  const bundle = gzipSync(Buffer.concat([...blocks, Buffer.alloc(2 * BLOCK)]));
  bundle[GZIP_SYSTEM_BYTE] = ANY_SYSTEM;
  return bundle;
}

export async function unpackBundle(bundle: Buffer): Promise<Definition> {
  const files = await readEntries(decompress(bundle));
  const index = files.get(INDEX_FILE);
  if (!index) throw invalidBundle(`it has no ${INDEX_FILE}`);
  files.delete(INDEX_FILE);

  const { schema_version, files: listed } = asRecord(parseJson(index, INDEX_FILE));
  if (schema_version !== SCHEMA_VERSION) {
    throw invalidBundle(`its \`schema_version\` is not ${SCHEMA_VERSION}`, "Upgrade agentpack");
  }
  const checksums = asRecord(listed);
  const missing = [MANIFEST_FILE, LOCK_FILE, ...Object.keys(checksums)].find((name) => !files.has(name));
  if (missing !== undefined) throw invalidBundle(`it has no ${missing}`);
  for (const [name, bytes] of files) {
    if (checksums[name] !== sha256(bytes)) throw invalidBundle(`${name} does not match its checksum`);
  }
  return files;
}

export function invalidBundle(problem: string, hint = "Make a new bundle with `agentpack env export`"): AgentpackError {
  return new AgentpackError("BUNDLE_INVALID", `the bundle is refused: ${problem}`, { hint });
}

function decompress(bundle: Buffer): Buffer {
  try {
    return gunzipSync(bundle, { maxOutputLength: MAX_BUNDLE_BYTES });
  } catch (error) {
    if (hasCode(error, "ERR_BUFFER_TOO_LARGE")) throw invalidBundle("it holds a file over 4 MiB");
    if (!hasCode(error, "Z_DATA_ERROR", "Z_BUF_ERROR")) throw error;
    throw invalidBundle(`it is not a complete gzip file (${messageOf(error)})`);
  }
}

async function readEntries(archive: Buffer): Promise<Definition> {
  // The parser would unpack a second layer of compression by itself, with no limit.
  if (archive.toString("latin1", 0, 2) === "\x1f\x8b") throw invalidBundle("it is compressed twice");
  const { Parser } = await import("tar");
  const parser = new Parser({ strict: true, brotli: false, zstd: false });
  const chunks = new Map<string, Buffer[]>();
  let isComplete = false;

  // The parser calls these from within `write`, so what they throw comes out there.
  parser.on("error", (error: Error) => {
    throw invalidBundle(`it is not a valid tar file (${error.message})`);
  });
  parser.on("ignoredEntry", ({ path }: ReadEntry) => {
    throw invalidBundle(`\`${path}\` is not a regular file`);
  });
  parser.on("eof", () => {
    isComplete = true;
  });
  parser.on("entry", (entry: ReadEntry) => {
    const { path, type, size } = entry;
    if (![INDEX_FILE, ...DEFINITION_FILES].includes(path))
      throw invalidBundle(`\`${path}\` does not belong in a bundle`);
    if (type !== "File" && type !== "OldFile") throw invalidBundle(`\`${path}\` is not a regular file`);
    if (chunks.has(path)) throw invalidBundle(`it holds ${path} twice`);
    if (size > MAX_FILE_BYTES) throw invalidBundle(`${path} is over 4 MiB`);
    const parts: Buffer[] = [];
    chunks.set(path, parts);
    entry.on("data", (chunk: Buffer) => parts.push(chunk));
  });
  parser.write(archive);
  if (!isComplete) throw invalidBundle("it is cut short");
  return new Map([...chunks].map(([name, parts]) => [name, Buffer.concat(parts)]));
}
