import { normaliseCharacter } from "@/lib/core/screening/words";

/** Latin, Cyrillic and Greek. */
const CAPITAL_I = /^[I\u0406\u0399]/;
/**
 * A word, or a symbol that makes another name, as in c++ and c#. Other punctuation only parts
 * words.
 */
const PIECE = /[\p{L}\p{N}]+|[#%&*+<=>@^~\p{Sc}\p{Extended_Pictographic}]/gu;

/**
 * A name without its case, accents, punctuation, hidden characters and common look-alike letters. A
 * capital I stays, because it is the letter i and looks like an l, while those two differ. So
 * compare keys with `areAlike`.
 */
export function nameKey(name: string): string {
  const folded = [...name]
    .map((character) =>
      CAPITAL_I.test(character.normalize("NFKD")) ? "I" : normaliseCharacter(character),
    )
    .join("");
  const key = folded
    .replaceAll("\0", "")
    .replaceAll("0", "o")
    .replace(/[1|]/g, "l")
    .match(PIECE)
    ?.join(" ");
  if (key && !/(?![a-zI])\p{L}/u.test(key)) return key;
  // In other scripts a mark can be a vowel, and so make another word.
  return name
    .normalize("NFKC")
    .replace(/[^I]+/g, (part) => part.toLowerCase())
    .replace(/[\s\p{C}\p{Default_Ignorable_Code_Point}]/gu, "")
    .replaceAll("1", "l");
}

/** Whether a hurried reader could take the names with these keys for one. */
export function areAlike(key: string, other: string): boolean {
  return (
    familyOf(key) === familyOf(other) &&
    key.split("").every((letter, at) => letter === other[at] || letter === "I" || other[at] === "I")
  );
}

/** Equal for all keys that are alike, and a few more, so that not every pair need be compared. */
export function familyOf(key: string): string {
  return key.replace(/[Ii]/g, "l");
}
