// Stored as scrypt$<log2 N>$<r>$<p>$<salt>$<hash>, so that the cost can rise later and old hashes
// still verify.
import { randomBytes, scrypt, timingSafeEqual } from "node:crypto";
import { PASSWORD_COST, type PasswordCost } from "@/lib/portal/config/settings";

const HASH_SIZE = 32;

export async function hashPassword(
  password: string,
  cost: PasswordCost = PASSWORD_COST,
): Promise<string> {
  const salt = randomBytes(16);
  const hash = await derive(password, salt, cost);
  return ["scrypt", ...cost, salt.toString("base64"), hash.toString("base64")].join("$");
}

/** With no hash it takes as long to say no, so that the time does not tell who is a member. */
export async function isPassword(password: string, stored: string | null): Promise<boolean> {
  const [, logN, r, p, salt = "", hash = ""] = stored?.split("$") ?? [];
  const derived = await derive(
    password,
    Buffer.from(salt, "base64"),
    stored ? [logN, r, p].map(Number) : PASSWORD_COST,
  );
  const expected = Buffer.from(hash, "base64");
  return expected.length === HASH_SIZE && timingSafeEqual(derived, expected);
}

function derive(
  password: string,
  salt: Buffer,
  [logN = 0, r, p]: readonly number[],
): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    // Keyboards spell the same accented letter in different ways.
    scrypt(
      password.normalize("NFKC"),
      salt,
      HASH_SIZE,
      { N: 2 ** logN, r, p, maxmem: 256 * 1024 * 1024 },
      (error, key) => (error ? reject(error) : resolve(key)),
    );
  });
}
