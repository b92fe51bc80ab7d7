import { expect, test } from "vitest";
import { encryptSecret, decryptSecret } from "./stored-secrets";

const platformOf = (byte, orgId) => ({
  keys: { encryption: { bytes: Buffer.alloc(32, byte) } },
  orgId,
});
const platform = platformOf(1, "org_a");
const encrypted = encryptSecret(platform, "gate_a", "a secret, é");
const bytes = Buffer.from(encrypted, "base64");

test("an encrypted value opens again, does not show its text, and never looks the same twice", () => {
  expect(decryptSecret(platform, "gate_a", encrypted)).toBe("a secret, é");
  expect(bytes.includes("secret")).toBe(false);
  expect(encryptSecret(platform, "gate_a", "a secret, é")).not.toBe(encrypted);
});

test("it does not open in another row, another organisation or under another key", () => {
  expect(() => decryptSecret(platform, "gate_b", encrypted)).toThrow("authenticate");
  expect(() => decryptSecret(platformOf(1, "org_b"), "gate_a", encrypted)).toThrow("authenticate");
  expect(() => decryptSecret(platformOf(2, "org_a"), "gate_a", encrypted)).toThrow("authenticate");
});

test("it does not open with any byte changed, or cut short anywhere", () => {
  for (const at of bytes.keys()) {
    expect(() =>
      decryptSecret(
        platform,
        "gate_a",
        Buffer.from(bytes.with(at, bytes[at] ^ 1)).toString("base64"),
      ),
    ).toThrow();
    expect(() =>
      decryptSecret(platform, "gate_a", bytes.subarray(0, at).toString("base64")),
    ).toThrow();
  }
});
