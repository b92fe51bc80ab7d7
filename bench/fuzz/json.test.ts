import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect } from "vitest";
import { asciiJson, compactJson, ExactNumber, parseExact } from "@/lib/core/protocol/exact-json";
import { fuzz } from "./fuzz";
import { byteEdits, editBytes, editValue, valueEdits } from "./mutations";

const SAMPLES = readFileSync(
  new URL("../../tests/fixtures/verdicts.jsonl", import.meta.url),
  "utf8",
)
  .split("\n")
  .filter((line) => line !== "" && line.length < 1500);

const number = fc.stringMatching(/^-?(0|[1-9]\d{0,22})(\.\d{1,20})?([eE][+-]?\d{1,3})?$/);
const string = fc
  .array(
    fc.constantFrom(
      "\\u0000",
      "\\\\",
      '\\"',
      "u0000",
      "1.0",
      ":",
      " ",
      "a",
      "é",
      "😀",
      "\uffff",
      "\u2028",
      "\\ud83d",
      "\\ude00",
      "\\n",
      "__proto__",
      "toJSON",
      "10",
      "9",
    ),
    { maxLength: 3 },
  )
  .map((parts) => `"${parts.join("")}"`);
const space = fc.constantFrom("", " ", "\n\t");
/** A text, and the value that it must be read as. */
const { spelled } = fc.letrec((tie) => ({
  spelled: fc.oneof(
    { depthSize: "small" },
    number.map((text) => [
      text,
      String(Number(text)) === text ? Number(text) : new ExactNumber(text),
    ]),
    fc
      .oneof(string, fc.constantFrom("null", "true", "false"))
      .map((text) => [text, JSON.parse(text)]),
    fc
      .tuple(fc.array(tie("spelled"), { maxLength: 4 }), space)
      .map(([items, gap]) => [
        `[${items.map(([text]) => text + gap).join(",")}]`,
        items.map(([, value]) => value),
      ]),
    fc
      .array(fc.tuple(string, space, tie("spelled")), { maxLength: 4 })
      .map((members) => [
        `{${members.map(([key, gap, [text]]) => `${key}${gap}:${gap}${text}`).join(",")}}`,
        Object.fromEntries(members.map(([key, , [, value]]) => [JSON.parse(key), value])),
      ]),
  ),
}));

const original = fc.oneof(
  fc.constantFrom(...SAMPLES),
  spelled.map(([text]) => text),
);
const changedText = fc.oneof(
  original,
  fc
    .tuple(original, byteEdits(["1.0", "e400", "-0", '"a":1,', "\\u0000", "\x7f"]))
    .map(([text, edits]) => String(editBytes(text, edits))),
  fc
    .tuple(original, valueEdits)
    .map(([text, edits]) => JSON.stringify(editValue(JSON.parse(text), edits))),
);

function attempt(work) {
  try {
    return work();
  } catch {
    return undefined;
  }
}

fuzz(
  "exact JSON keeps every number's spelling and every string",
  { runs: 500, reaches: ["read"] },
  spelled,
  ([text, value]) => {
    expect(parseExact(text)).toStrictEqual(value);
    for (const write of [compactJson, asciiJson]) {
      expect(parseExact(write(value))).toStrictEqual(value);
    }
    return "read";
  },
);

fuzz(
  "exact JSON reads what JSON.parse reads",
  { runs: 500, reaches: ["read"] },
  changedText,
  (text) => {
    const value = attempt(() => JSON.parse(text));
    if (value === undefined) return "no JSON";
    expect(JSON.parse(asciiJson(parseExact(text)))).toStrictEqual(value);
    return "read";
  },
);
