// Every edit of a user's file starts and ends here, so that it changes no byte but those it means to.
import { decodeText } from "../text.ts";

export interface OpenText {
  /** Without the byte-order mark. */
  text: string;
  isUtf8: boolean;
  /** Gives other text the encoding and byte-order mark that this one had. */
  encode(text: string): Buffer;
}

const utf8 = (text: string) => Buffer.from(text);
const ENCODERS: ((text: string) => Buffer)[] = [
  utf8,
  (text) => Buffer.from(text, "utf16le"),
  (text) => Buffer.from(text, "utf16le").swap16(),
];

/** Refuses bytes that their text would not give back. The problem reads on from the file's name. */
export function openText(bytes: Uint8Array, refuse: (problem: string, hint: string) => Error): OpenText {
  const text = decodeText(bytes);
  // A NUL is in no text, but in many files that decode by chance.
  for (const encoder of text.includes("\0") ? [] : ENCODERS) {
    for (const mark of ["", "\ufeff"]) {
      if (encoder(mark + text).equals(bytes))
        return { text, isUtf8: encoder === utf8, encode: (other) => encoder(mark + other) };
    }
  }
  const fault = text.indexOf(text.includes("\0") ? "\0" : "\ufffd");
  throw refuse(`line ${lineAt(text, fault)}: this is not UTF-8 text`, "Save the file as UTF-8");
}

export interface Insertion {
  offset: number;
  text: string;
}

export type Span = [start: number, end: number];

export function splice(text: string, [start, end]: Span, replacement: string): string {
  return text.slice(0, start) + replacement + text.slice(end);
}

export function withInsertion(text: string, { offset, text: inserted }: Insertion): string {
  return splice(text, [offset, offset], inserted);
}

/** Puts lines at the end, after an empty one and with the file's line ends. */
export function appendParagraph(text: string, lines: string): Insertion {
  const gap = text === "" ? "" : text.endsWith("\n") ? "\n" : "\n\n";
  return { offset: text.length, text: `${gap}${lines}\n`.replaceAll("\n", newlineOf(text)) };
}

export function newlineOf(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}

export function lineAt(text: string, index: number): number {
  return text.slice(0, index).split("\n").length;
}
