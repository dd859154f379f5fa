// The browser app. It is read once, so a request names a key and never a path, and an upgrade cannot mix two versions.
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import type { Handler } from "hono";
import { getMimeType } from "hono/utils/mime";
import { lazy } from "../../base/values.ts";
import { listFiles } from "../../base/walk.ts";

export function serveApp(dir: string): Handler {
  const files = new Map(
    listFiles(dir).map(({ path, file }) => {
      const plain = readFileSync(file);
      const type = getMimeType(path) ?? "application/octet-stream";
      return [`/${path}`, { type, plain, gzip: lazy(() => gzipSync(plain)) }];
    }),
  );
  return (request) => {
    const { path } = request.req;
    // Any other path is a page of the app.
    const file = files.get(path) ?? (path.startsWith("/assets/") ? undefined : files.get("/index.html"));
    if (!file) return request.notFound();
    const takesGzip = /\bgzip\b(?!;q=0(\.0*)?(,|$))/.test(request.req.header("accept-encoding") ?? "");
    const headers = {
      "content-type": file.type,
      vary: "accept-encoding",
      ...(takesGzip && { "content-encoding": "gzip" }),
    };
    return request.body(takesGzip ? file.gzip() : file.plain, 200, headers);
  };
}
