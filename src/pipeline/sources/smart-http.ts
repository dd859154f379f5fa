import { AgentpackError } from "../../base/errors.ts";
import type { HttpResponse } from "../../base/http.ts";
import type { Refs } from "../../model/source.ts";
import { refsFrom } from "./repository.ts";

const CONTENT_TYPE = "application/x-git-upload-pack-advertisement";
const FLUSH_PACKET = "0000";
const MAX_BYTES = 256 * 2 ** 20;
const PACK_HEADER_BYTES = 12;
/** Holds the first line of a pack's first object. */
const PACK_START_BYTES = 2048;

export interface Advertisement {
  refs: Refs;
  allowsFilters: boolean;
}

/** Reads the answer to `info/refs`. In protocol version 1 that one request gives every branch and tag. */
export async function parseAdvertisement({ headers, body }: HttpResponse, name: string): Promise<Advertisement> {
  const unreadable = (cause?: unknown) =>
    new AgentpackError("BAD_ANSWER", `the server did not answer with the branches and tags of ${name}`, {
      hint: "Check AGENTPACK_GITHUB_URL, and whether a proxy or a sign-in page answers in its place",
      cause,
    });
  if (!headers["content-type"]?.startsWith(CONTENT_TYPE)) throw unreadable();

  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MAX_BYTES) throw unreadable();
  }
  const bytes = Buffer.concat(chunks);
  // The parser takes a list that stops early for a shorter one.
  if (bytes.subarray(-FLUSH_PACKET.length).toString() !== FLUSH_PACKET) throw unreadable();

  const advertised = await parse(bytes).catch((cause) => Promise.reject(unreadable(cause)));
  const commits = advertised.map(({ ref, oid, peeled }) => [ref, peeled ?? oid] as const);
  if (!commits.every(([, commit]) => /^[0-9a-f]{40}$/.test(commit))) throw unreadable();
  // The server's capabilities follow the first ref.
  const capabilities = /\0(.*)/.exec(bytes.toString("latin1", 0, 4096))?.[1]?.split(" ");
  return { refs: refsFrom(commits), allowsFilters: capabilities?.includes("filter") === true };
}

/**
 * Asks `git-upload-pack`, in protocol version 2, for a pack that starts with `commit`. Its files are left out by a
 * filter, or by saying that we have its tree.
 */
export function commitRequest(commit: string, tree?: string) {
  const packet = (line: string) => `${(line.length + 5).toString(16).padStart(4, "0")}${line}\n`;
  const wishes = [`want ${commit}`, "deepen 1", tree ? `have ${tree}` : "filter tree:0", "no-progress", "done"];
  return {
    headers: {
      "content-type": "application/x-git-upload-pack-request",
      accept: "application/x-git-upload-pack-result",
      "git-protocol": "version=2",
    },
    body: `${packet("command=fetch")}0001${wishes.map(packet).join("")}${FLUSH_PACKET}`,
  };
}

/** The tree that the answer to `commitRequest` names. Only the answer's start is read. */
export async function parseTreeOfCommit({ body }: HttpResponse): Promise<string | undefined> {
  let pending = Buffer.alloc(0);
  let pack = Buffer.alloc(0);
  let bytes = 0;
  for await (const chunk of body) {
    bytes += chunk.length;
    pending = Buffer.concat([pending, chunk]);
    while (pending.length >= 4) {
      // A length below four stands for a packet without content.
      const length = Math.max(4, Number.parseInt(pending.toString("latin1", 0, 4), 16));
      if (Number.isNaN(length)) return undefined;
      if (pending.length < length) break;
      if (length > 4 && pending[4] === 1) pack = Buffer.concat([pack, pending.subarray(5, length)]);
      pending = pending.subarray(length);
    }
    if (pack.length >= PACK_START_BYTES || bytes > 2 ** 20) break;
  }
  // The object's type and size end with the first byte whose top bit is clear.
  const start = pack.findIndex((byte, index) => index >= PACK_HEADER_BYTES && byte < 0x80) + 1;
  const { constants, inflateSync } = process.getBuiltinModule("node:zlib");
  try {
    const commit = inflateSync(pack.subarray(start, PACK_START_BYTES), { finishFlush: constants.Z_SYNC_FLUSH });
    return /^tree ([0-9a-f]{40})\n/.exec(commit.toString("latin1", 0, 46))?.[1];
  } catch {
    // It is no pack.
    return undefined;
  }
}

/** The library only parses: it is handed the answer that we already have. */
async function parse(bytes: Buffer) {
  const { listServerRefs } = await import("isomorphic-git");
  async function* body() {
    yield bytes;
  }
  const answer = { statusCode: 200, statusMessage: "OK", headers: { "content-type": CONTENT_TYPE } };
  return listServerRefs({
    http: { request: async ({ url }) => ({ ...answer, url, body: body() }) },
    url: "https://repository.invalid",
    protocolVersion: 1,
    peelTags: true,
  });
}
