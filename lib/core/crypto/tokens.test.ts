import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { mintToken } from "./tokens";

test.each([
  ["gate", "rfx_gate_"],
  ["registration", "rfx_reg_"],
  ["agent", "rfx_ac_"],
  ["personal", "hp_"],
])("a %s token is %s and 43 characters, and is kept as a hash and a stub", (kind, prefix) => {
  const { token, hash, stub } = mintToken(kind);
  expect(token).toMatch(new RegExp(`^${prefix}[\\w-]{43}$`));
  expect(hash).toBe(createHash("sha256").update(token).digest("hex"));
  expect(stub).toBe(`${token.slice(0, prefix.length + 4)}…`);
  expect(mintToken(kind).token).not.toBe(token);
});
