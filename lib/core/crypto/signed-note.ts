/*
 * Signed notes (c2sp.org/signed-note) with Ed25519.
 *
 *   <text, each line ending in a newline>
 *   <empty line>
 *   — <key name> <base64 of the 4-byte key id and the signature over the text>
 *
 * The key id is the first four bytes of SHA-256(name ‖ 0x0A ‖ 0x01 ‖ public key).
 * A verifier key is `<name>+<key id in hex>+<base64 of 0x01 ‖ public key>`.
 */
import {
  type Bytes,
  concat,
  equalBytes,
  fromBase64,
  toBase64,
  toHex,
  utf8,
} from "@/lib/core/base/bytes";
import { ed25519Verifier, sha256, type SigningKey } from "./primitives";

const ED25519 = 1;
const KEY_ID_SIZE = 4;
const MAX_SIGNATURES = 100;

export interface NoteVerifier {
  name: string;
  keyId: Bytes;
  /** The verifier key: what an auditor pins. */
  text: string;
  verify(message: Uint8Array, signature: Uint8Array): boolean;
}

export interface NoteSigner {
  verifier: NoteVerifier;
  key: SigningKey;
  sign(text: string): string;
}

export function noteSigner(name: string, key: SigningKey): NoteSigner {
  const verifier = noteVerifier(name, key.publicKey);
  return {
    verifier,
    key,
    sign: (text) =>
      `${text}\n— ${name} ${toBase64(concat(verifier.keyId, key.sign(utf8(text))))}\n`,
  };
}

export function parseVerifierKey(text: string): NoteVerifier | null {
  const [, name, encoded = ""] = /^([^+\s]+)\+[0-9a-f]{8}\+(\S+)$/.exec(text) ?? [];
  const key = fromBase64(encoded);
  if (!name || key?.length !== 33 || key[0] !== ED25519) return null;
  const verifier = noteVerifier(name, key.subarray(1));
  return verifier.text === text ? verifier : null;
}

/**
 * The note's text, if `verifier` signed it. Signatures by other keys, such as witnesses', are
 * passed over.
 */
export function openNote(note: string, verifier: NoteVerifier): string | null {
  const split = note.lastIndexOf("\n\n");
  if (split < 0 || !note.endsWith("\n")) return null;
  const text = note.slice(0, split + 1);
  const lines = note.slice(split + 2, -1).split("\n");
  if (lines.length > MAX_SIGNATURES) return null;
  let signed = false;
  for (const line of lines) {
    const [, name, encoded = ""] = /^— (\S+) (\S+)$/.exec(line) ?? [];
    const signature = fromBase64(encoded);
    if (!name || !signature) return null;
    if (name !== verifier.name || !equalBytes(signature.subarray(0, KEY_ID_SIZE), verifier.keyId)) {
      continue;
    }
    if (!verifier.verify(utf8(text), signature.subarray(KEY_ID_SIZE))) return null;
    signed = true;
  }
  return signed ? text : null;
}

function noteVerifier(name: string, publicKey: Uint8Array): NoteVerifier {
  const typedKey = concat(Uint8Array.of(ED25519), publicKey);
  const keyId = sha256(name, "\n", typedKey).subarray(0, KEY_ID_SIZE);
  return {
    name,
    keyId,
    text: `${name}+${toHex(keyId)}+${toBase64(typedKey)}`,
    verify: ed25519Verifier(publicKey),
  };
}
