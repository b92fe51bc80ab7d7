import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { findSecrets } from "@/lib/core/secrets/find-secrets";
import { codeSegments, proseSegments, segmentsToText } from "./segments";

const PASSWORD = "hun" + "ter2";
const COMMAND = `PASSWORD=${PASSWORD} ls \u202Ea`;
const masked = (text) => codeSegments(text, findSecrets(text));

describe("segments", () => {
  it("masks secrets and marks hidden characters in code", () => {
    expect(masked(COMMAND)).toEqual([
      { kind: "text", text: "PASSWORD=" },
      { kind: "secret", name: "password" },
      { kind: "text", text: " ls " },
      { kind: "hidden", label: "U+202E", name: "right-to-left override" },
      { kind: "text", text: "a" },
    ]);
    expect(segmentsToText(masked(COMMAND))).toBe("PASSWORD=⟦masked password⟧ ls ⟦U+202E⟧a");
  });

  it("still marks hidden characters when revealed, and in prose", () => {
    const expected = `PASSWORD=${PASSWORD} ls ⟦U+202E⟧a`;
    expect(segmentsToText(codeSegments(COMMAND, []))).toBe(expected);
    expect(segmentsToText(proseSegments(COMMAND))).toBe(expected);
  });

  it("gives nothing for empty text", () => {
    expect(masked("")).toEqual([]);
  });

  it("folds a mebibyte of one character into one segment", () => {
    expect(masked("\x1b".repeat(2 ** 20))).toEqual([
      { kind: "hidden", label: "ESC ×1048576", name: "terminal escape, 1048576 times" },
    ]);
  });

  it("lets no control or override through, and leaves no text empty or split", () => {
    const unit = fc.oneof(
      fc.constantFrom(..."\u202E\u2066\u200D\uFE0F\x1b\r\n\t a👩ب", "\uD800", COMMAND),
      fc.string({ unit: "binary", maxLength: 2 }),
    );
    const check = (text: string): void => {
      for (const segments of [masked(text), proseSegments(text)]) {
        expect(segmentsToText(segments)).not.toMatch(
          /(?![\n\t])[\p{Cc}\p{Cs}\u202A-\u202E\u2066-\u2069]/u,
        );
        expect(
          segments.some(
            (segment, index) =>
              segment.kind === "text" && (!segment.text || segments[index + 1]?.kind === "text"),
          ),
        ).toBe(false);
      }
    };
    fc.assert(fc.property(fc.string({ unit, maxLength: 20 }), check), { seed: 1, numRuns: 500 });
  });
});
