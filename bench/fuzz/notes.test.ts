import fc from "fast-check";
import { expect } from "vitest";
import { toBase64 } from "@/lib/core/base/bytes";
import { openCheckpoint } from "@/lib/core/crypto/checkpoint";
import { ed25519FromSeed } from "@/lib/core/crypto/primitives";
import { noteSigner, openNote, parseVerifierKey } from "@/lib/core/crypto/signed-note";
import { fuzz } from "./fuzz";
import { byteEdits, editBytes } from "./mutations";

const [signer, witness] = ["log.example.test/a", "witness"].map((name, byte) =>
  noteSigner(name, ed25519FromSeed(Buffer.alloc(32, byte))),
);
const { verifier } = signer;
const textOf = ({ size, root }) => `${verifier.name}\n${size}\n${toBase64(root)}\n`;
const cosignature = (text) => witness.sign(text).slice(text.length + 1);

const head = fc.record({
  size: fc.integer({ min: 0, max: 10 ** 15 - 1 }),
  root: fc.uint8Array({ minLength: 32, maxLength: 32 }),
});
const edits = byteEdits([
  "— ",
  `— ${verifier.name} `,
  "AAAA",
  cosignature("other\n"),
  signer.sign("other\n"),
  "\ufffd",
]);

fuzz(
  "a changed note opens to its own text or not at all",
  { runs: 1000, reaches: ["opened", "refused"] },
  fc.tuple(head, edits),
  ([signed, changes]) => {
    const text = textOf(signed);
    const opened = openNote(
      String(editBytes(signer.sign(text) + cosignature(text), changes)),
      verifier,
    );
    expect([text, null]).toContain(opened);
    return opened ? "opened" : "refused";
  },
);

fuzz(
  "a signed text is a checkpoint only in its one spelling",
  { runs: 1000, reaches: ["opened", "refused"] },
  fc.tuple(head, edits),
  ([signed, changes]) => {
    const text = String(editBytes(textOf(signed), changes));
    const opened = openCheckpoint(signer.sign(text), verifier);
    // The format lets more lines follow.
    if (opened) expect(text.slice(0, textOf(opened).length)).toBe(textOf(opened));
    return opened ? "opened" : "refused";
  },
);

fuzz("a changed verifier key is refused", { runs: 500, reaches: ["refused"] }, edits, (changes) => {
  const text = String(editBytes(verifier.text, changes));
  expect(parseVerifierKey(text)?.text).toBe(text === verifier.text ? text : undefined);
  return text === verifier.text ? "unchanged" : "refused";
});
