/** A short label for a hidden character, and what it is in words. */
export function describeCharacter(codePoint: number): { label: string; name: string } {
  return {
    label: ABBREVIATIONS[codePoint] ?? `U+${codePoint.toString(16).toUpperCase().padStart(4, "0")}`,
    name:
      NAMES[codePoint] ??
      FAMILIES.find(([members]) => members.test(String.fromCodePoint(codePoint)))?.[1] ??
      "invisible character",
  };
}

const ABBREVIATIONS: Record<number, string> = {
  0x00: "NUL",
  0x07: "BEL",
  0x08: "BS",
  0x0b: "VT",
  0x0c: "FF",
  0x0d: "CR",
  0x1b: "ESC",
  0x7f: "DEL",
};

const NAMES: Record<number, string> = {
  0x00: "null character",
  0x07: "terminal bell",
  0x08: "backspace",
  0x0b: "vertical tab",
  0x0c: "form feed",
  0x0d: "carriage return",
  0x1b: "terminal escape",
  0x7f: "delete character",
  0xa0: "no-break space",
  0xad: "soft hyphen",
  0x061c: "Arabic letter mark",
  0x200b: "zero-width space",
  0x200c: "zero-width non-joiner",
  0x200d: "zero-width joiner",
  0x200e: "left-to-right mark",
  0x200f: "right-to-left mark",
  0x2028: "line separator",
  0x2029: "paragraph separator",
  0x202a: "left-to-right embedding",
  0x202b: "right-to-left embedding",
  0x202c: "end of a direction override or embedding",
  0x202d: "left-to-right override",
  0x202e: "right-to-left override",
  0x2060: "word joiner",
  0x2066: "left-to-right isolate",
  0x2067: "right-to-left isolate",
  0x2068: "first-strong isolate",
  0x2069: "end of a direction isolate",
  0x27e6: "opening bracket that imitates a mark",
  0x27e7: "closing bracket that imitates a mark",
  0x2800: "blank Braille pattern",
  0x3000: "ideographic space",
  0xfeff: "byte order mark",
};

const FAMILIES: [RegExp, string][] = [
  [/\p{Cc}/u, "control character"],
  [/\p{Zs}/u, "unusual space"],
  [/\p{Variation_Selector}/u, "variation selector"],
  [/[\u{E0000}-\u{E007F}]/u, "invisible tag character"],
  [/[\p{Cs}\p{Noncharacter_Code_Point}]/u, "invalid character"],
];
