import { asRecord, asString, isRecord } from "../../base/values.ts";
import { checkLimit } from "../../model/limits.ts";
import { checkToolRules } from "../../model/package/globs.ts";
import type { Hook, HookDialect } from "../../model/package/items.ts";
import { asPositiveNumber } from "./fields.ts";
import { findFile } from "./files.ts";
import { BUILT_MANIFEST, GEMINI_MANIFEST, VENDOR_MANIFESTS } from "./layouts.ts";
import type { Config } from "./manifests.ts";
import { inspectHookScripts } from "./named-files.ts";
import { type Reading, unlessUnusable, unusable } from "./reading.ts";
import { withoutGeminiVariables } from "./syntax.ts";

const FILE_METADATA = /^(?:[$_].*|version|description)$/;
const COPILOT_EVENTS = ["userPromptSubmitted", "errorOccurred", "agentStop"];
const COPILOT_KEYS = ["bash", "powershell", "timeoutSec"];
const GEMINI_EVENT = /^(?:(?:Before|After)(?:Tool|Agent|Model)|BeforeToolSelection|PreCompress)$/;
const WRAPPER = /^node "\$\{\w+\}\/hooks\/([a-z0-9-]+)\.[a-z]+\.mjs"/;
export const MATCH_EVERYTHING = ["", "*", ".*"];

interface Handler {
  event: string;
  matcher: unknown;
  handler: unknown;
}

/** One hook per handler, in the order written. A handler that an earlier file has too is left out. */
export function readHooks(reading: Reading, configs: Config[]): Hook[] {
  const hooks: Hook[] = [];
  const identityOf = ({ dialect, name, matcher, handler }: Hook) => JSON.stringify([dialect, name, matcher, handler]);
  for (const { path, data } of configs) {
    const handlers = listHandlers(isRecord(data.hooks) ? data.hooks : data);
    checkLimit(reading.limits, "hookHandlers", hooks.length + handlers.length, `${path} in ${reading.module}`);
    const earlier = new Set(hooks.map(identityOf));
    // Cursor and Copilot share several event names, so the file as a whole tells them apart.
    const camelCaseDialect = handlers.some(isCopilots) ? "copilot" : "cursor";
    const isForGemini = isGeminis(reading, handlers);
    for (const handler of handlers) {
      const pascalCaseDialect = isForGemini || GEMINI_EVENT.test(handler.event) ? "gemini" : "claude";
      const dialect = /^[A-Z]/.test(handler.event) ? pascalCaseDialect : camelCaseDialect;
      const [hook] = unlessUnusable(reading, () => readHook(reading, path, dialect, handler), path);
      if (hook && !earlier.has(identityOf(hook))) hooks.push(hook);
    }
  }
  return findFile(reading.root, BUILT_MANIFEST) ? withOneWrapperEach(hooks) : hooks;
}

/** A built root registers each hook once for every target. The engine can run any of those, so the first file's will do. */
function withOneWrapperEach(hooks: Hook[]): Hook[] {
  const nameOf = ({ command = "" }: Hook) => WRAPPER.exec(command)?.[1];
  return hooks.filter(
    (hook) => !nameOf(hook) || hooks.find((first) => nameOf(first) === nameOf(hook))?.path === hook.path,
  );
}

/** An event lists handlers, or groups of handlers that share a matcher. */
function listHandlers(events: Record<string, unknown>): Handler[] {
  return Object.entries(events)
    .filter(([event]) => !FILE_METADATA.test(event))
    .flatMap(([event, entries]) =>
      [entries ?? []].flat().flatMap((entry) => {
        const { matcher, hooks = entry } = asRecord(entry);
        return [hooks].flat().map((handler) => ({ event, matcher, handler }));
      }),
    );
}

function isCopilots({ event, handler }: Handler): boolean {
  return COPILOT_EVENTS.includes(event) || COPILOT_KEYS.some((key) => key in asRecord(handler));
}

/** Gemini shares a few event names with Claude Code, but counts time in milliseconds. */
function isGeminis({ layout, root }: Reading, handlers: Handler[]): boolean {
  const unshared = handlers.filter(({ event }) => !/^(?:SessionStart|SessionEnd|Notification)$/.test(event));
  if (layout.format && layout.format !== "gemini" && unshared.length === 0) return false;
  if (unshared.length > 0) return unshared.every(({ event }) => GEMINI_EVENT.test(event));
  return layout.manifests.includes(GEMINI_MANIFEST) && !VENDOR_MANIFESTS.some((path) => findFile(root, path));
}

function readHook(reading: Reading, path: string, dialect: HookDialect, { event, matcher, handler }: Handler): Hook {
  checkLimit(reading.limits, "nameLength", event.length, `An event in ${path}`);
  const label = `A \`${event}\` hook in ${path}`;
  if (event === "hooks") throw unusable(`${label} is not listed under an event`);
  if (!isRecord(handler)) throw unusable(`${label} is not an object`);

  const runsCommand = (handler.type ?? (handler.prompt ? "prompt" : "command")) === "command";
  const command = runsCommand ? asString(handler.bash ?? handler.command ?? handler.powershell) : undefined;
  if (runsCommand && !command?.trim()) throw unusable(`${label} has no command`);
  for (const line of [command, asString(handler.powershell)])
    checkLimit(reading.limits, "hookCommandBytes", Buffer.byteLength(line ?? ""), label);
  const timeout = asPositiveNumber(handler.timeoutSec ?? handler.timeout);
  const filter = filterOf(matcher, `${label} has a \`matcher\``);
  const condition = filterOf(handler.if, `${label} has an \`if\``);
  checkToolRules(reading.limits, path, condition ? [condition] : []);
  return {
    kind: "hook",
    name: event,
    scope: reading.scope,
    package: reading.module,
    path,
    format: reading.layout.format,
    dialect,
    matcher: MATCH_EVERYTHING.includes(filter ?? "") ? undefined : filter,
    condition,
    timeoutSeconds: timeout && dialect === "gemini" ? timeout / 1000 : timeout,
    command: command && dialect === "gemini" ? withoutGeminiVariables(command, "$CLAUDE_PROJECT_DIR") : command,
    ...(command && inspectHookScripts(reading, command)),
    handler,
  };
}

/** Ignoring a filter that cannot be read would run the hook on every call. */
function filterOf(value: unknown, subject: string): string | undefined {
  if (value != null && typeof value !== "string") throw unusable(`${subject} that is not a string`);
  return value || undefined;
}
