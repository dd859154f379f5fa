import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { Header } from "tar";

/** An npm registry on loopback, which the real npm works against. */
export async function startRegistry() {
  const packages = new Map();
  const tarballs = new Map();
  const server = createServer((request, response) => {
    registry.requests.push(request.url);
    registry.logins.push(request.headers.authorization);
    if (registry.token && request.headers.authorization !== `Bearer ${registry.token}`) {
      return response.writeHead(401).end("{}");
    }
    const path = decodeURIComponent(request.url);
    const body = tarballs.get(path) ?? JSON.stringify(describe(path));
    response.writeHead(body ? 200 : 404, { "cache-control": registry.cacheControl }).end(body ?? "{}");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const registry = {
    url: `http://127.0.0.1:${server.address().port}`,
    /** The path of every request so far. */
    requests: [],
    /** The `Authorization` header of every request so far. */
    logins: [],
    /** When set, the one bearer token that is let in. */
    token: undefined,
    /** By default npm keeps nothing, so that it sees each change at once. */
    cacheControl: "no-store",
    downloads: () => registry.requests.filter((path) => path.endsWith(".tgz")),
    /**
     * `files` are as for `writeFiles`, `tag` is the dist-tag that moves here (`null` for none), `tarball` replaces the
     * bytes, `daysOld` dates the version, and every other field goes into package.json. It gives the version's `dist`.
     */
    publish({ files = {}, tag = "latest", tarball, daysOld = 0, ...fields }) {
      const manifest = { version: "1.0.0", ...fields };
      const { name, version } = manifest;
      const bytes = tarball ?? pack({ "package.json": JSON.stringify(manifest), ...files });
      const path = `/${name}/-/${name.split("/").at(-1)}-${version}.tgz`;
      const dist = {
        tarball: registry.url + path,
        shasum: createHash("sha1").update(bytes).digest("hex"),
        integrity: `sha512-${createHash("sha512").update(bytes).digest("base64")}`,
      };
      if (!packages.has(name)) packages.set(name, { name, "dist-tags": {}, versions: {}, time: {} });
      packages.get(name).versions[version] = { ...manifest, dist };
      packages.get(name).time[version] = new Date(Date.now() - daysOld * 86_400_000).toISOString();
      tarballs.set(path, bytes);
      if (tag) registry.tag(name, tag, version);
      return dist;
    },
    /** Serves other bytes, with their integrity, for a version. Fields that are not given stay. */
    republish({ name, version = "1.0.0", ...changes }) {
      const { dist, ...manifest } = packages.get(name).versions[version];
      return registry.publish({ ...manifest, ...changes, tag: null });
    },
    tag(name, tag, version) {
      packages.get(name)["dist-tags"][tag] = version;
    },
    async close() {
      if (!server.listening) return;
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };

  function describe(path) {
    const [, name, spec] = /^\/((?:@[^/]+\/)?[^/]+)(?:\/([^/]+))?$/.exec(path) ?? [];
    const known = packages.get(name);
    return spec ? known?.versions[known["dist-tags"][spec] ?? spec] : known;
  }

  return registry;
}

/** An address that drops every connection. Its port stays ours, so no other server can come to answer there. */
export async function closedRegistry() {
  const server = createServer().on("connection", (socket) => socket.destroy());
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

function pack(files) {
  const blocks = Object.entries(files).flatMap(([path, file]) => {
    const content = Buffer.from(file.target ? "" : (file.content ?? file));
    const header = new Header({
      path: `package/${path}`,
      type: file.target ? "SymbolicLink" : "File",
      linkpath: file.target,
      mode: file.mode ?? 0o644,
      size: content.length,
      mtime: new Date(0),
    });
    header.encode();
    return [header.block, content, Buffer.alloc(-content.length & 511)];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]));
}
