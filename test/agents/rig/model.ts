import { once } from "node:events";
import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";

/**
 * A loopback server that stands in for a language model. It records each request in a shape that is the same for
 * every wire format, and answers with `reply(request)`: a text, or a tool call `{ name, input }`.
 *
 * A format (see formats/) has three functions:
 * - `accepts(path)`: whether this is a request for a model's turn;
 * - `read(body)`: gives `{ system, user, tools, toolResults }`, each tool as `{ name, description, schema }`;
 * - `write(reply, { id, body, path })`: gives the answer as `{ type, content }`.
 */
export async function startModel(format, reply) {
  const requests = [];
  const failures = [];
  const server = createServer(async (incoming, response) => {
    try {
      const path = new URL(incoming.url, "http://127.0.0.1").pathname;
      const payload = await readText(incoming);
      if (incoming.method !== "POST" || !format.accepts(path)) return response.writeHead(404).end();
      const body = JSON.parse(payload);
      const request = { ...format.read(body), text: stringsIn(body).join("\n"), body };
      requests.push(request);
      const { type, content } = format.write(reply(request), { id: requests.length, body, path });
      response.writeHead(200, { "content-type": type }).end(content);
    } catch (error) {
      // An agent gives up at once on 400, where it would retry a 500.
      failures.push(error);
      response.writeHead(400).end(String(error));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    failures,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

function stringsIn(value) {
  if (typeof value === "string") return [value];
  return value && typeof value === "object" ? Object.values(value).flatMap(stringsIn) : [];
}
