// Characters that make a text say one thing to a model and another to the person who reviews it.
import { groupBy, unique } from "../../base/values.ts";
import type { AuditCode, Position } from "./findings.ts";

export interface UnicodeHit extends Position {
  code: AuditCode;
  message: string;
}

const CODE_POINTS_SHOWN = 4;
const INVISIBLE = /\p{Default_Ignorable_Code_Point}/gu;
/** England, Scotland and Wales: the tag sequences that Unicode recommends. Any other could spell a message. */
const FLAG =
  /\u{1F3F4}\u{E0067}\u{E0062}(?:\u{E0065}\u{E006E}\u{E0067}|\u{E0073}\u{E0063}\u{E0074}|\u{E0077}\u{E006C}\u{E0073})\u{E007F}/gu;
const TAG = /[\u{E0000}-\u{E007F}]/u;
const SELECTOR = /\p{Variation_Selector}/u;
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}](?<=\p{L})/u;
/** A letter or mark of a script whose spelling may use joiners. */
const JOINING = /(?![\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{sc=Han}\p{sc=Common}\p{DI}])[\p{L}\p{M}]/u;
/** Scripts that mark the ends of words with a zero-width space. */
const UNSPACED = /[\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}]/u;

const EFFECTS: Partial<Record<AuditCode, string>> = {
  HIDDEN_TEXT: "hidden characters carry text that only a model sees",
  DIRECTION_OVERRIDE: "direction controls reorder what a person sees",
};

/** One hit for each line and kind. It never spells out the hidden text, since a model may read the report. */
export function findHiddenCharacters(text: string): UnicodeHit[] {
  if (text.search(INVISIBLE) < 0) return [];
  return text.split("\n").flatMap((written, index) => {
    const line = written.replace(FLAG, (flag) => " ".repeat(flag.length));
    const isRightToLeft = RIGHT_TO_LEFT.test(line);
    const kinds = groupBy(line.matchAll(INVISIBLE), (match) => classify(line, match, isRightToLeft));
    return [...kinds].flatMap(([code, matches]) => {
      if (!code) return [];
      const names = unique(matches.map(([character]) => nameOf(character)));
      const listed =
        code === "HIDDEN_TEXT" ? `${matches.length} of them` : names.slice(0, CODE_POINTS_SHOWN).join(", ");
      const message = `${EFFECTS[code] ?? "invisible characters"} (${listed})`;
      return { code, message, line: index + 1, column: (matches[0]?.index ?? 0) + 1 };
    });
  });
}

/** For a name that goes into a report. */
export function revealHidden(text: string): string {
  return text.replace(INVISIBLE, (character) => `<${nameOf(character)}>`);
}

function classify(
  line: string,
  { 0: character, index }: RegExpExecArray,
  isRightToLeft: boolean,
): AuditCode | undefined {
  const end = index + character.length;
  const [before = "", earlier = ""] = [...line.slice(Math.max(0, index - 4), index)].reverse();
  const [after = ""] = line.slice(end, end + 2);

  if (TAG.test(character)) return "HIDDEN_TEXT";
  if (/[\u202d\u202e]/.test(character)) return "DIRECTION_OVERRIDE";
  if (/[\u202a-\u202c\u2066-\u2069]/.test(character)) {
    return isRightToLeft ? "INVISIBLE_CHARACTER" : "DIRECTION_OVERRIDE";
  }
  if (SELECTOR.test(character)) {
    // One picks a glyph, and editors leave a stray second. More can only encode bytes.
    if (SELECTOR.test(before) && SELECTOR.test(earlier)) return "HIDDEN_TEXT";
    return /[^\p{ASCII}\p{DI}]|[\d#*]/u.test(before) ? undefined : "INVISIBLE_CHARACTER";
  }
  const joinsEmoji =
    character === "\u200d" &&
    /[\p{Extended_Pictographic}\p{Emoji_Modifier}]/u.test(before === "\ufe0f" ? earlier : before) &&
    /\p{Extended_Pictographic}/u.test(after);
  const isNeeded =
    joinsEmoji ||
    (/\u200c|\u200d|\u180e/.test(character) && (JOINING.test(before) || JOINING.test(after))) ||
    (/[\u200e\u200f\u061c]/.test(character) && isRightToLeft) ||
    (character === "\u200b" && UNSPACED.test(before));
  return isNeeded ? undefined : "INVISIBLE_CHARACTER";
}

function nameOf(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;
}
