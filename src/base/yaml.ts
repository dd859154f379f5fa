// YAML that people write and that we report on: its value, and where each part of it stands.
import {
  CORE_SCHEMA,
  constructFromEvents,
  dump,
  EVENT_ID,
  type Event,
  getScalarValue,
  mergeTag,
  parseEvents,
  YAMLException,
} from "js-yaml";

export type YamlPath = (string | number)[];

export interface YamlDocument {
  value: unknown;
  /** Of the key or list entry, or else of the nearest one that holds it. */
  lineOf(path: YamlPath): number;
  /** A scalar as it was typed, so that `1.10` need not become `1.1`. */
  spellingOf(path: YamlPath): string | undefined;
}

export interface YamlProblem {
  problem: string;
  line: number;
}

export const WITH_MERGE_KEYS = CORE_SCHEMA.withTags(mergeTag);
const MAX_NODES = 200_000;
/** How many characters aliases may add to a file. */
const MAX_GROWTH = 2_000_000;

export function parseYaml(source: string): YamlDocument | YamlProblem {
  try {
    const events = parseEvents(source, {});
    const [value, ...more] = constructFromEvents(events, { source, schema: WITH_MERGE_KEYS });
    if (more.some((other) => other !== null)) return { problem: "it holds more than one document", line: 1 };
    if (expandedSize(value) > source.length + MAX_GROWTH) return { problem: "its aliases expand without end", line: 1 };
    return { value, ...locate(source, events) };
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    return { problem: error.reason, line: (error.mark?.line ?? 0) + 1 };
  }
}

/** Undefined values are left out. */
export function formatYaml(value: unknown): string {
  return dump(value, { lineWidth: -1, noRefs: true, skipInvalid: true });
}

/** About how many characters the value has once its aliases are written out. Infinite for too many nodes to count. */
export function expandedSize(root: unknown): number {
  const nodes: [node: unknown, depth: number][] = [[root, 0]];
  let size = 0;
  for (const [node, depth] of nodes) {
    if (nodes.length > MAX_NODES) return Number.POSITIVE_INFINITY;
    if (typeof node === "string") size += node.length;
    if (typeof node !== "object" || node === null) continue;
    for (const [key, child] of Object.entries(node)) {
      size += depth + (Array.isArray(node) ? 0 : key.length);
      nodes.push([child, depth + 1]);
    }
  }
  return size;
}

function locate(source: string, events: Event[]): Omit<YamlDocument, "value"> {
  const offsets = new Map<string, number>();
  const spellings = new Map<string, string>();
  let next = 1;
  const hasMore = () => (events[next]?.type ?? EVENT_ID.POP) !== EVENT_ID.POP;

  function visit(path: YamlPath, keyOffset?: number): void {
    const event = events[next++];
    const offset = keyOffset ?? offsetOf(event);
    if (offset >= 0) offsets.set(JSON.stringify(path), offset);
    if (event?.type === EVENT_ID.SCALAR) spellings.set(JSON.stringify(path), getScalarValue(source, event));
    if (event?.type !== EVENT_ID.SEQUENCE && event?.type !== EVENT_ID.MAPPING) return;
    for (let index = 0; hasMore(); index++) {
      const key = events[next];
      if (event.type === EVENT_ID.SEQUENCE) visit([...path, index]);
      else {
        visit([...path, -1]);
        visit([...path, key?.type === EVENT_ID.SCALAR ? getScalarValue(source, key) : -1], offsetOf(key));
      }
    }
    next++;
  }
  visit([]);

  function lineOf(path: YamlPath): number {
    const offset = offsets.get(JSON.stringify(path));
    if (offset !== undefined) return source.slice(0, offset).split(/\r\n?|\n/).length;
    return path.length > 0 ? lineOf(path.slice(0, -1)) : 1;
  }
  return { lineOf, spellingOf: (path) => spellings.get(JSON.stringify(path)) };
}

function offsetOf(event: Event | undefined): number {
  if (event?.type === EVENT_ID.SCALAR) return event.valueStart;
  if (event?.type === EVENT_ID.ALIAS) return event.anchorStart;
  return event && "start" in event ? event.start : -1;
}
