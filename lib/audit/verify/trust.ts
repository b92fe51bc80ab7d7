// Trust comes only from the caller's keys. A key found inside what is being checked proves nothing.
import { openCheckpoint } from "@/lib/core/crypto/checkpoint";
import type { TreeHead } from "@/lib/core/crypto/merkle-proofs";
import { type NoteVerifier, parseVerifierKey } from "@/lib/core/crypto/signed-note";
import { CannotCheck, Failed } from "./verdict";

export interface TrustedHead extends TreeHead {
  key: NoteVerifier;
}

const WHERE_FROM =
  "The portal's admins, reviewers and auditors can copy it for you from the Attest page.";

/** Each text holds one or more keys, apart by white space. */
export function parseKeys(texts: string[]): NoteVerifier[] {
  const words = texts.flatMap((text) => text.match(/\S+/g) ?? []);
  if (words.length === 0) {
    throw new CannotCheck(
      "No key was given. Use the log's verifier key, from your own copy: " +
        `a key inside the file would prove nothing. ${WHERE_FROM}`,
    );
  }
  return words.map((word) => {
    const key = parseVerifierKey(word);
    // It is not repeated, in case it is a private key.
    if (!key) {
      throw new CannotCheck(
        "What was given as a key is not a verifier key, which looks like name+1a2b3c4d+AbCd… " +
          `and has 44 characters after its second +. ${WHERE_FROM}`,
      );
    }
    return key;
  });
}

export function openTrusted(
  checkpoint: string,
  keys: NoteVerifier[],
  what: string,
  file: string,
): TrustedHead {
  for (const key of keys) {
    const head = openCheckpoint(checkpoint, key);
    if (head) return { ...head, key };
  }
  throw new Failed(
    `${what} is not signed by ${keyWords(keys)}. It was changed, or belongs to another log or key.`,
    { file },
  );
}

export function keyWords(keys: NoteVerifier[]): string {
  return keys.length === 1 ? "the key given" : "any of the keys given";
}

/** The name and id, without the long public part. */
export function keyName({ text }: NoteVerifier): string {
  return text.split("+", 2).join("+");
}
