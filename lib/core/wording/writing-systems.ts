import type { TextKind } from "./hidden-characters";

/**
 * Whether an invisible character does its ordinary job in a script or an emoji, judged by its
 * neighbours.
 */
export function belongsToWriting(
  text: string,
  index: number,
  character: string,
  kind: TextKind,
): boolean {
  const end = index + character.length;
  if (character < "\u061C" || text.startsWith(character, end)) return false;
  const before = text.slice(Math.max(0, index - 4), index);
  const after = text.slice(end, end + 2);

  if (character === "\u200D" && ENDS_IN_EMOJI.test(before) && STARTS_WITH_EMOJI.test(after)) {
    return true;
  }
  if (character === "\u200C" || character === "\u200D") {
    // At the end of a word a joiner changes no shape in Persian, so in code it makes a look-alike
    // name.
    return (
      ENDS_IN_JOINING.test(before) &&
      (STARTS_WITH_JOINING.test(after) || (kind === "prose" && !/^\w/.test(after)))
    );
  }
  if (character === "\uFE0E" || character === "\uFE0F") {
    return /[\d#*]$/.test(before)
      ? after.startsWith("\u20E3")
      : /\p{Extended_Pictographic}$/u.test(before);
  }
  if (IDEOGRAPH_VARIANT.test(character)) return /\p{Script=Han}$/u.test(before);
  if (MONGOLIAN_VARIANT.test(character)) return /[\u1820-\u18AA]$/.test(before);
  if (kind === "code") return false;
  if (character === "\u200B") return ENDS_IN_UNSPACED.test(before);
  return (
    DIRECTION_MARK.test(character) &&
    RIGHT_TO_LEFT_LETTER.test(text.slice(Math.max(0, index - NEARBY), end + NEARBY))
  );
}

const JOINING_SCRIPTS = [
  "Arab",
  "Syrc",
  "Nkoo",
  "Deva",
  "Beng",
  "Guru",
  "Gujr",
  "Orya",
  "Taml",
  "Telu",
  "Knda",
  "Mlym",
  "Sinh",
  "Mymr",
  "Khmr",
];
const JOINING = String.raw`(?=[\p{L}\p{M}])[${JOINING_SCRIPTS.map((script) => String.raw`\p{scx=${script}}`).join("")}]`;
const ENDS_IN_JOINING = new RegExp(`${JOINING}$`, "u");
const STARTS_WITH_JOINING = new RegExp(`^${JOINING}`, "u");
const ENDS_IN_EMOJI = /\p{Extended_Pictographic}(?:\uFE0F|\p{Emoji_Modifier})?$/u;
const STARTS_WITH_EMOJI = /^\p{Extended_Pictographic}/u;
const IDEOGRAPH_VARIANT = /[\uFE00-\uFE02\u{E0100}-\u{E011F}]/u;
const MONGOLIAN_VARIANT = /[\u180B-\u180F]/;
// These scripts put no spaces between words, and use the zero-width space to allow a line break.
const ENDS_IN_UNSPACED = /[\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]$/u;
const DIRECTION_MARK = /[\u200E\u200F\u061C]/;
const RIGHT_TO_LEFT_LETTER = /(?=\p{L})[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}]/u;
const NEARBY = 16;
