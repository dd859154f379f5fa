import { findNodeAtLocation, getNodeValue, type Node, parseTree } from "jsonc-parser";
import { AgentpackError } from "../base/errors.ts";
import { parseJson } from "../base/json.ts";
import { isRecord } from "../base/values.ts";
import { type Format, type Insertion, withInsertion } from "./format.ts";
import { findIn, isSameValue, pathOf } from "./values.ts";

export const jsonFormat: Format = {
  blank: "{}\n",

  parse(text, file) {
    const value = parseJson(text, file);
    if (isRecord(value)) return value;
    throw new AgentpackError("INVALID_JSON", `${file} does not hold a JSON object`, { hint: "Correct the file" });
  },

  find: (text, part) => findIn(parseJson(text, part.file), part),

  insert(text, part) {
    const path = pathOf(part);
    let node = treeOf(text);
    for (const [depth, key] of path.entries()) {
      if (node?.type !== "object") return undefined;
      const child = findNodeAtLocation(node, [key]);
      const leaf: unknown = "list" in part ? [part.value] : part.value;
      const nested = () => path.slice(depth + 1).reduceRight((value, inner) => ({ [inner]: value }), leaf);
      if (!child) return append(text, node, `${JSON.stringify(key)}: `, nested());
      node = child;
    }
    return "list" in part && node?.type === "array" ? append(text, node, "", part.value) : undefined;
  },

  remove(text, part) {
    const root = treeOf(text);
    const node = root && findNodeAtLocation(root, pathOf(part));
    const member =
      "list" in part ? node?.children?.find((child) => isSameValue(getNodeValue(child), part.value)) : node?.parent;
    return member ? cutOut(text, member) : text;
  },
};

/** Makes the text of an object say `wanted`. What says so already keeps its place, its spelling and its comments. */
export function editJson(text: string, wanted: Record<string, unknown>): string {
  const root = treeOf(text);
  const edited = root && firstEdit(text, root, wanted);
  return edited === undefined ? text : editJson(edited, wanted);
}

function firstEdit(text: string, node: Node, wanted: unknown): string | undefined {
  if (isSameValue(getNodeValue(node), wanted)) return undefined;
  if (node.type !== "object" || !isRecord(wanted) || Object.keys(wanted).length === 0) {
    const { newline, unit, outer } = layoutAt(text, node);
    const value = JSON.stringify(wanted, null, text.trim().includes("\n") ? unit : "");
    return text.slice(0, node.offset) + value.replaceAll("\n", newline + outer) + text.slice(endOf(node));
  }
  const members = node.children ?? [];
  const keyOf = (member: Node): string => member.children?.[0]?.value;
  for (const [key, value] of Object.entries(wanted)) {
    // Of a key that is there twice, the last one counts.
    const child = members.findLast((member) => keyOf(member) === key)?.children?.[1];
    const edited = child
      ? firstEdit(text, child, value)
      : withInsertion(text, append(text, node, `${JSON.stringify(key)}: `, value));
    if (edited !== undefined) return edited;
  }
  const unwanted = members.find((member) => !Object.hasOwn(wanted, keyOf(member)));
  return unwanted && cutOut(text, unwanted);
}

function treeOf(text: string): Node | undefined {
  return parseTree(text, [], { allowTrailingComma: true });
}

/** Adds a last member, laid out like the file. */
function append(text: string, container: Node, label: string, value: unknown): Insertion {
  const last = container.children?.at(-1);
  const inside = text.slice(container.offset, endOf(container));
  if (last && !inside.includes("\n")) return { offset: endOf(last), text: `, ${label}${JSON.stringify(value)}` };

  const { newline, unit, outer } = layoutAt(text, container);
  const member = `\n${label}${JSON.stringify(value, null, unit)}`.replaceAll("\n", newline + outer + unit);
  if (last) return { offset: endOf(last), text: `,${member}` };
  return { offset: container.offset + 1, text: member + (inside.includes("\n") ? "" : newline + outer) };
}

/** The file's line end, its step of indentation, and the indentation of the line on which `node` starts. */
function layoutAt(text: string, node: Node) {
  return {
    newline: text.includes("\r\n") ? "\r\n" : "\n",
    unit: /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ",
    outer: /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", node.offset) + 1))?.[0] ?? "",
  };
}

/** Takes out a member and one comma, and leaves the comments around them. */
function cutOut(text: string, member: Node): string {
  const siblings = member.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(member) - 1];
  const commaAfter = (node: Node) => {
    const gap = /^(?:\s|\/\/[^\n]*|\/\*[\s\S]*?\*\/)*,/.exec(text.slice(endOf(node)))?.[0];
    return gap === undefined ? undefined : endOf(node) + gap.length - 1;
  };
  const comma = commaAfter(member) ?? (previous && commaAfter(previous));
  const start = member.offset - (/(?:\r?\n)?[ \t]*$/.exec(text.slice(0, member.offset))?.[0].length ?? 0);
  // A line break that ends a comment has to stay, unless another follows.
  const from = /^,?[ \t]*\r?\n/.test(text.slice(endOf(member))) ? start : member.offset;
  const cuts = [[from, endOf(member)] as const, ...(comma === undefined ? [] : [[comma, comma + 1] as const])];
  return cuts.sort(([a], [b]) => b - a).reduce((rest, [a, b]) => rest.slice(0, a) + rest.slice(b), text);
}

function endOf(node: Node): number {
  return node.offset + node.length;
}
