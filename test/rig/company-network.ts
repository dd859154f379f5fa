import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { createServer as createTlsServer } from "node:tls";
import { onTestFinished } from "vitest";

export const basic = (login) => `Basic ${Buffer.from(login).toString("base64")}`;

/** The forge behind TLS with a private authority, and a proxy that wants a login and leads nowhere else. */
export async function companyNetwork(dir, forge) {
  const [key, ca] = [join(dir, "key.pem"), join(dir, "ca.pem")];
  const options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=acme";
  const names = ["-addext", "subjectAltName=IP:127.0.0.1"];
  execFileSync("openssl", [...options.split(" "), ...names, "-keyout", key, "-out", ca], { stdio: "ignore" });

  const forgePort = new URL(forge.url).port;
  const tlsPort = await listen(
    createTlsServer({ key: readFileSync(key), cert: readFileSync(ca) }, (socket) => relay(socket, forgePort)),
  );

  const proxied = [];
  const isSignedIn = ({ headers }) => headers["proxy-authorization"] === basic("me:p@ss");
  const proxy = createServer((incoming, response) => {
    if (!isSignedIn(incoming)) return response.writeHead(407, { "proxy-authenticate": "Basic" }).end();
    proxied.push(incoming.url);
    const { method, headers } = incoming;
    const path = incoming.url.slice(forge.url.length);
    const forward = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    incoming.pipe(request(forge.url + path, { method, headers }, forward));
  }).on("connect", (incoming, socket) => {
    socket.on("error", () => {});
    if (!isSignedIn(incoming)) {
      return socket.end("HTTP/1.1 407 Login\r\nProxy-Authenticate: Basic\r\nConnection: close\r\n\r\n");
    }
    proxied.push(incoming.url);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    relay(socket, tlsPort);
  });
  return {
    ca,
    proxied,
    url: `https://127.0.0.1:${tlsPort}`,
    proxy: `http://me:p%40ss@127.0.0.1:${await listen(proxy)}`,
  };
}

function relay(socket, port) {
  const onward = connect(port, "127.0.0.1").on("error", () => socket.destroy());
  socket
    .on("error", () => onward.destroy())
    .pipe(onward)
    .pipe(socket);
}

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}
