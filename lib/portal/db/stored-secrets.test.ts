import { expect, test } from "vitest";
import { seal, unseal } from "./stored-secrets";

const platformOf = (byte, orgId) => ({
  keys: { encryption: { bytes: Buffer.alloc(32, byte) } },
  orgId,
});
const platform = platformOf(1, "org_a");
const sealed = seal(platform, "gate_a", "a secret, é");
const bytes = Buffer.from(sealed, "base64");

test("a sealed value opens again, does not show its text, and never looks the same twice", () => {
  expect(unseal(platform, "gate_a", sealed)).toBe("a secret, é");
  expect(bytes.includes("secret")).toBe(false);
  expect(seal(platform, "gate_a", "a secret, é")).not.toBe(sealed);
});

test("it does not open in another row, another organisation or under another key", () => {
  expect(() => unseal(platform, "gate_b", sealed)).toThrow("authenticate");
  expect(() => unseal(platformOf(1, "org_b"), "gate_a", sealed)).toThrow("authenticate");
  expect(() => unseal(platformOf(2, "org_a"), "gate_a", sealed)).toThrow("authenticate");
});

test("it does not open with any byte changed, or cut short anywhere", () => {
  for (const at of bytes.keys()) {
    expect(() =>
      unseal(platform, "gate_a", Buffer.from(bytes.with(at, bytes[at] ^ 1)).toString("base64")),
    ).toThrow();
    expect(() => unseal(platform, "gate_a", bytes.subarray(0, at).toString("base64"))).toThrow();
  }
});
