// The browser app. It is read once, so a request names a key and never a path, and an upgrade cannot mix two versions.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { gzipSync } from "node:zlib";
import type { Handler } from "hono";
import { getMimeType } from "hono/utils/mime";
import { ifExists } from "../../base/files.ts";
import { lazy } from "../../base/values.ts";

export function serveApp(dir: string): Handler {
  const names = ifExists(() => readdirSync(dir, { recursive: true, encoding: "utf8" })) ?? [];
  const files = new Map(
    names
      .filter((name) => statSync(join(dir, name)).isFile())
      .map((name) => {
        const plain = readFileSync(join(dir, name));
        const type = getMimeType(name) ?? "application/octet-stream";
        return [`/${name.replaceAll(sep, "/")}`, { type, plain, gzip: lazy(() => gzipSync(plain)) }];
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
