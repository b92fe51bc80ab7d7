/*
 * A checkpoint (c2sp.org/tlog-checkpoint) is a signed note of three lines:
 * the log's origin, the tree's size in decimal, and its root hash in base64.
 */
import { fromBase64, toBase64 } from "@/lib/core/base/bytes";
import type { TreeHead } from "./merkle-proofs";
import { HASH_SIZE } from "./merkle-tree";
import { type NoteSigner, type NoteVerifier, openNote } from "./signed-note";

export function signCheckpoint(head: TreeHead, signer: NoteSigner): string {
  return signer.sign(`${signer.verifier.name}\n${head.size}\n${toBase64(head.root)}\n`);
}

/** The tree head, if `verifier` signed it for its own log. */
export function openCheckpoint(checkpoint: string, verifier: NoteVerifier): TreeHead | null {
  const text = openNote(checkpoint, verifier);
  return text?.startsWith(`${verifier.name}\n`) ? claimedHead(text) : null;
}

/** What a checkpoint says, whoever signed it. */
export function claimedHead(checkpoint: string): TreeHead | null {
  const [, size = "", encodedRoot = ""] = checkpoint.split("\n", 3);
  const root = fromBase64(encodedRoot);
  return /^(0|[1-9]\d{0,14})$/.test(size) && root?.length === HASH_SIZE
    ? { size: Number(size), root }
    : null;
}
