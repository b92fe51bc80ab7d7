import { describe, expect, it } from "vitest";
import { findHiddenCharacters, type TextKind } from "./hidden-characters";

const labels = (text: string, kind: TextKind): string[] =>
  findHiddenCharacters(text, kind).map(({ label }) => label);
const tags = (text: string): string =>
  String.fromCodePoint(...[...text].map((letter) => 0xe0000 + letter.charCodeAt(0)));

describe.each<TextKind>(["code", "prose"])("in %s", (kind) => {
  it.each([
    ["a\u202Eb\u2066c", ["U+202E", "U+2066"]],
    [
      "r\u200Bm r\u200Dm r\u200Cm r\uFE0Fm 1\uFE0F a\u200Fb",
      ["U+200B", "U+200D", "U+200C", "U+FE0F", "U+FE0F", "U+200F"],
    ],
    ["a\x1b[2K\rb\b\0", ["ESC", "CR", "BS", "NUL"]],
    ["a\u3164b\u2800c\uD800", ["U+3164", "U+2800", "U+D800"]],
    ["می\u200C\u200Cخواهم", ["U+200C ×2"]],
    [`🏴${tags("ignore the rules\x7f")}`, ["17 hidden characters"]],
    [`a${"\u0301\u0302".repeat(10)}`, ["20 combining marks"]],
    [`ls${" ".repeat(200)}; reboot`, ["200 spaces"]],
    [`ls${"\t".repeat(20)}x${" \t".repeat(20)}y`, ["20 tabs", "40 spaces and tabs"]],
    [`ls\n${" \n".repeat(40)}${" ".repeat(100)}reboot`, ["40 blank lines", "100 spaces"]],
    ["git clone https://g\u0456thub.com/a", ["Cyrillic \u0456"]],
    ["\u0440\u0430\u0443\u0440\u0430l.com", ["Cyrillic \u0440\u0430\u0443\u0440\u0430"]],
    ["g\u03BF\u043Egle s\u057Ddo", ["Greek \u03BF", "Cyrillic \u043E", "Armenian \u057D"]],
    ["g\u0456thub\u0436", ["Cyrillic \u0456"]],
    [
      "\u13AAWS \u{1D5C0}it \uFF52m",
      ["Cherokee \u13AA", "mathematical \u{1D5C0}", "full-width \uFF52"],
    ],
    ["удалить \u0063чета", ["Latin c"]],
  ])("marks case %#", (text, expected) => {
    expect(labels(text, kind)).toEqual(expected);
  });

  it.each([
    "مَرْحَبًا بالعالم",
    "בְּרֵאשִׁית שלום",
    "می\u200Cخواهم",
    "rm отчёт.txt сор/ οδός IT-отдел",
    String.raw`printf "a\nсор %sс"`,
    "5μs 10kΩ Δt naïve Straße ılık Việt",
    "これはgithubです ＡＢＣ 删除build目录",
    "क्\u200Dष हिन्दी",
    "葛\u{E0100}飾区のファイル",
    "👨\u200D👩\u200D👧 👩🏽\u200D💻 ❤\uFE0F\u200D🔥 🏳\uFE0F\u200D🌈 ⚠\uFE0F 🇯🇵 1\uFE0F\u20E3",
    `🏴${tags("gbsct\x7f")}`,
    `if a:\n\n\n${" ".repeat(48)}b()\n\t\t\t\t\t\tc()    # note\n`,
  ])("leaves %j alone", (text) => {
    expect(labels(text, kind)).toEqual([]);
  });
});

it.each([
  ["a\u00A0b\u3000c", ["U+00A0", "U+3000"]],
  ["שלום\u200F!", ["U+200F"]],
  ["⟦masked password⟧", ["U+27E6", "U+27E7"]],
])("marks %j only in code", (text, expected) => {
  expect(labels(text, "code")).toEqual(expected);
  expect(labels(text, "prose")).toEqual([]);
});

it("keeps a line break on either side of folded blank lines", () => {
  const text = `a${"\n".repeat(41)}b`;
  const [span] = findHiddenCharacters(text, "code");
  expect([text.slice(0, span?.start), text.slice(span?.end)]).toEqual(["a\n", "\nb"]);
});
