import { scryptSync } from "node:crypto";
import { expect, test } from "vitest";
import { readSettings } from "@/lib/portal/config/settings";
import { hashPassword, isPassword } from "./passwords";

test("a password is kept as a salted, slow hash, and matches however its accents were typed", async () => {
  const [hash, again] = await Promise.all([
    hashPassword("caf\u00e9 au lait, please"),
    hashPassword("caf\u00e9 au lait, please"),
  ]);
  expect(hash).toMatch(/^scrypt\$15\$8\$3\$/);
  expect(again).not.toBe(hash);
  expect(
    await Promise.all([
      isPassword("cafe\u0301 au lait, please", hash),
      isPassword("cafe au lait, please", hash),
    ]),
  ).toEqual([true, false]);
});

test("a server hashes at the full cost, whatever its settings", async () => {
  expect(await hashPassword("a password", readSettings({}).passwordCost)).toMatch(
    /^scrypt\$15\$8\$3\$/,
  );
});

test("a hash made at another cost still verifies", async () => {
  const hash = scryptSync("an old password", "salt", 32, { N: 2 ** 10, r: 8, p: 1 }).toString(
    "base64",
  );
  expect(await isPassword("an old password", `scrypt$10$8$1$${btoa("salt")}$${hash}`)).toBe(true);
});

test("no password matches a missing or an empty hash", async () => {
  expect(await Promise.all([isPassword("", null), isPassword("", "scrypt$10$8$1$$")])).toEqual([
    false,
    false,
  ]);
});
