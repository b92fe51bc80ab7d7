/*
 * A DSSE envelope (github.com/secure-systems-lab/dsse) signs a payload together with its type:
 *
 *   "DSSEv1" SP <length of the type> SP <type> SP <length of the payload> SP <payload>
 *
 * Lengths are bytes, in decimal. `keyid` is only a hint, and is not signed.
 */
import { type Bytes, concat, fromBase64, toBase64, toHex, utf8 } from "@/lib/core/base/bytes";
import type { NoteSigner, NoteVerifier } from "./signed-note";

export interface DsseEnvelope {
  payloadType: string;
  payload: string;
  signatures: { keyid?: string; sig: string }[];
}

export function signDsse(
  payloadType: string,
  payload: Uint8Array,
  { key, verifier }: NoteSigner,
): DsseEnvelope {
  return {
    payloadType,
    payload: toBase64(payload),
    signatures: [
      { keyid: toHex(verifier.keyId), sig: toBase64(key.sign(encode(payloadType, payload))) },
    ],
  };
}

/** The payload, if `verifier` signed it. */
export function openDsse(
  { payloadType, payload, signatures }: DsseEnvelope,
  verifier: NoteVerifier,
): Bytes | null {
  const bytes = fromBase64(payload);
  const isSigned =
    bytes &&
    signatures.some(({ sig }) =>
      verifier.verify(encode(payloadType, bytes), fromBase64(sig) ?? new Uint8Array()),
    );
  return isSigned ? bytes : null;
}

function encode(payloadType: string, payload: Uint8Array): Bytes {
  return concat(
    utf8(`DSSEv1 ${utf8(payloadType).length} ${payloadType} ${payload.length} `),
    payload,
  );
}
