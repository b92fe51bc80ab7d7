import { readWords } from "@/lib/screening/words";

/** Equal for names that a hurried reader could take for one: it sets aside case, accents, punctuation, hidden characters and common look-alike letters. */
export function nameKey(name: string): string {
  const key = readWords(name).map(({ text }) => text).join(" ").replaceAll("0", "o").replaceAll("1", "l");
  // In other scripts a mark can be a vowel, and so make another word.
  return /^[ -~]+$/.test(key) ? key : name.normalize("NFKC").toLowerCase().replace(/[\s\p{C}\p{Default_Ignorable_Code_Point}]/gu, "");
}
