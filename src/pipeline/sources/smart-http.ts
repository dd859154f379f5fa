import { AgentpackError } from "../../base/errors.ts";
import type { HttpResponse } from "../../base/http.ts";
import type { Refs } from "../../model/source.ts";
import { refsFrom } from "./repository.ts";

const CONTENT_TYPE = "application/x-git-upload-pack-advertisement";
const FLUSH_PACKET = "0000";
const MAX_BYTES = 256 * 2 ** 20;

/** Reads the answer to `info/refs`. In protocol version 1 that one request gives every branch and tag. */
export async function parseAdvertisement({ headers, body }: HttpResponse, name: string): Promise<Refs> {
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
  return refsFrom(commits);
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
