// A language server that answers every hover with its first argument, and finds that same fault in every file.
const [mark] = process.argv.slice(2);
const range = { start: { line: 0, character: 0 }, end: { line: 0, character: 1 } };
const diagnostics = [{ range, severity: 1, message: mark }];
const RESULTS = new Map([
  [
    "initialize",
    { capabilities: { hoverProvider: true, textDocumentSync: { openClose: true, change: 1, save: true } } },
  ],
  ["textDocument/hover", { contents: { kind: "plaintext", value: mark } }],
  ["textDocument/diagnostic", { kind: "full", items: diagnostics }],
]);

let pending = Buffer.alloc(0);
for await (const chunk of process.stdin) {
  pending = Buffer.concat([pending, chunk]);
  for (let message = take(); message; message = take()) handle(message);
}

function take() {
  const start = pending.indexOf("\r\n\r\n") + 4;
  const end = start + Number(/content-length: *(\d+)/i.exec(pending.subarray(0, start))?.[1]);
  if (!(pending.length >= end)) return undefined;
  const message = JSON.parse(pending.subarray(start, end));
  pending = pending.subarray(end);
  return message;
}

function handle({ id, method, params }) {
  if (method === "exit") process.exit();
  if (method && id !== undefined) send({ id, result: RESULTS.get(method) ?? null });
  if (!/^textDocument\/did(Open|Change|Save)$/.test(method)) return;
  const { uri, version } = params.textDocument;
  send({ method: "textDocument/publishDiagnostics", params: { uri, version, diagnostics } });
}

function send(message) {
  const body = JSON.stringify({ jsonrpc: "2.0", ...message });
  process.stdout.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
}
