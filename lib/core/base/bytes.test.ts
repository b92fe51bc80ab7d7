import fc from "fast-check";
import { expect, test } from "vitest";
import {
  concat,
  equalBytes,
  fromBase64,
  fromHex,
  toBase64,
  toBase64Url,
  toHex,
  utf8,
} from "./bytes";

test("hex and base64 agree with Node's, and read back", () => {
  const property = fc.property(fc.uint8Array({ maxLength: 100 }), (bytes) => {
    const buffer = Buffer.from(bytes);
    expect([toHex(bytes), toBase64(bytes), toBase64Url(bytes)]).toEqual([
      buffer.toString("hex"),
      buffer.toString("base64"),
      buffer.toString("base64url"),
    ]);
    expect([
      fromHex(toHex(bytes)),
      fromHex(toHex(bytes).toUpperCase()),
      fromBase64(toBase64(bytes)),
    ]).toEqual([bytes, bytes, bytes]);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each(["a", "0g", "0x00", " 00 ", "00\n\n", "-1"])("%j is not hex", (text) => {
  expect(fromHex(text)).toBeNull();
});

test.each(["QQ", "QR==", "QQ==\n", "Q Q==", "QQ===", "-_-_", "é"])(
  "%j is not the one spelling of any bytes in base64",
  (text) => {
    expect(fromBase64(text)).toBeNull();
  },
);

test("bytes are equal only at the same length and in every place", () => {
  expect(equalBytes(concat(utf8("é"), utf8(""), utf8("a")), Uint8Array.of(0xc3, 0xa9, 0x61))).toBe(
    true,
  );
  expect(equalBytes(utf8("ab"), utf8("abc"))).toBe(false);
  expect(equalBytes(utf8("abc"), utf8("abd"))).toBe(false);
});
