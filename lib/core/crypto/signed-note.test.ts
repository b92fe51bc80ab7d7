import { createHash, createPublicKey, verify } from "node:crypto";
import { expect, test } from "vitest";
import { openCheckpoint, signCheckpoint } from "./checkpoint";
import { ed25519FromSeed } from "./primitives";
import { noteSigner, openNote, parseVerifierKey } from "./signed-note";

const ORIGIN = "portal.example.test/log";
const signerOf = (name, byte) => noteSigner(name, ed25519FromSeed(Buffer.alloc(32, byte)));
const signer = signerOf(ORIGIN, 1);
const root = Buffer.alloc(32, 7);
const text = `${ORIGIN}\n42\n${root.toString("base64")}\n`;
const note = signer.sign(text);
const signatureLine = (by) => by.sign(text).slice(text.length + 1);

test("a checkpoint and its verifier key are laid out as C2SP says", () => {
  const { publicKey } = ed25519FromSeed(Buffer.alloc(32, 1));
  const typedKey = Buffer.concat([Buffer.of(1), publicKey]);
  const keyId = createHash("sha256").update(`${ORIGIN}\n`).update(typedKey).digest().subarray(0, 4);
  expect(signer.verifier.text).toBe(
    `${ORIGIN}+${keyId.toString("hex")}+${typedKey.toString("base64")}`,
  );

  const checkpoint = signCheckpoint({ size: 42, root }, signer);
  const signature = Buffer.from(checkpoint.split(" ").at(-1), "base64").subarray(4);
  expect(checkpoint).toBe(
    `${text}\n— ${ORIGIN} ${Buffer.concat([keyId, signature]).toString("base64")}\n`,
  );
  const key = createPublicKey({
    format: "jwk",
    key: { kty: "OKP", crv: "Ed25519", x: Buffer.from(publicKey).toString("base64url") },
  });
  expect(verify(null, Buffer.from(text), key, signature)).toBe(true);
  expect(openCheckpoint(checkpoint, signer.verifier)).toEqual({
    size: 42,
    root: new Uint8Array(root),
  });
});

test("a note with any one character changed or dropped does not open", () => {
  const characters = [...note];
  const altered = characters.flatMap((character, at) => [
    characters.with(at, character === "A" ? "B" : "A"),
    characters.toSpliced(at, 1),
  ]);
  expect(
    altered
      .map((changed) => changed.join(""))
      .filter((changed) => openNote(changed, signer.verifier) !== null),
  ).toEqual([]);
});

test("a note opens only under the key and the name that signed it", () => {
  expect(
    [signer, signerOf(ORIGIN, 2), signerOf("other", 1)].map(({ verifier }) =>
      openNote(note, verifier),
    ),
  ).toEqual([text, null, null]);
});

test("a witness's signature is passed over, and does not stand in for the log's", () => {
  const witness = signatureLine(signerOf("witness", 3));
  expect(openNote(note + witness, signer.verifier)).toBe(text);
  expect(openNote(`${text}\n${witness}${signatureLine(signer)}`, signer.verifier)).toBe(text);
  expect(openNote(`${text}\n${witness}`, signer.verifier)).toBeNull();
  expect(openNote(note + witness.repeat(100), signer.verifier)).toBeNull();
});

test("a verifier key reads back, also when its base64 has a plus", () => {
  const signers = Array.from({ length: 24 }, (_, byte) => signerOf(ORIGIN, byte));
  expect(signers.some(({ verifier }) => verifier.text.split("+").length > 3)).toBe(true);
  for (const each of signers) {
    expect(openNote(each.sign(text), parseVerifierKey(each.verifier.text))).toBe(text);
  }
});

test("a verifier key whose parts do not belong together is refused", () => {
  const key = signer.verifier.text;
  const bad = [
    "",
    ORIGIN,
    `x${key}`,
    key.replace(/\+[0-9a-f]{8}\+/, "+00000000+"),
    key.slice(0, -4),
    `${key}AAAA`,
  ];
  expect(bad.map(parseVerifierKey)).toEqual(bad.map(() => null));
});

test.each([
  ["another origin", text.replace(ORIGIN, "other")],
  ["a leading zero", text.replace("42", "042")],
  ["a negative size", text.replace("42", "-42")],
  ["a size that a number cannot hold", text.replace("42", "9007199254740993")],
  ["a short root", `${ORIGIN}\n42\nAAAA\n`],
  ["no root", `${ORIGIN}\n42\n`],
])("a signed note with %s is no checkpoint", (_, body) => {
  expect(openCheckpoint(signer.sign(body), signer.verifier)).toBeNull();
});
