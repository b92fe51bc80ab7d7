import { Refusal } from "@/lib/core/base/errors";
import { openCheckpoint } from "@/lib/core/crypto/checkpoint";
import type { TreeHead } from "@/lib/core/crypto/merkle-proofs";
import { ed25519FromSeed } from "@/lib/core/crypto/primitives";
import { type NoteSigner, noteSigner } from "@/lib/core/crypto/signed-note";
import { type Key, loadLogKeys, makeNextLogKey } from "@/lib/portal/config/keys";
import type { Settings } from "@/lib/portal/config/settings";
import type { SignedHead } from "./prove";

/**
 * The log's private keys that this server has, oldest first. Whichever signed the head signs the
 * next one.
 */
export class Keyring {
  #signers: NoteSigner[] = [];

  constructor(
    readonly origin: string,
    private readonly settings: Settings,
    keys: Key[],
  ) {
    this.#take(keys);
  }

  get signers(): readonly NoteSigner[] {
    return this.#signers;
  }

  open(checkpoint: string): (TreeHead & { signer: NoteSigner }) | null {
    for (const signer of this.#signers.toReversed()) {
      const head = openCheckpoint(checkpoint, signer.verifier);
      if (head) return { ...head, signer };
    }
    return null;
  }

  /** Refuses a checkpoint that none of the keys signed, after looking for a newer key. */
  async verifiedHead(checkpoint: string): Promise<SignedHead & { signer: NoteSigner }> {
    let head = this.open(checkpoint);
    if (!head) {
      await this.reload();
      head = this.open(checkpoint);
    }
    if (!head) {
      throw new Refusal(
        "log_unverified",
        "The log's head does not carry this portal's signature: it was altered, or this server lacks the log's newest key.",
      );
    }
    return { ...head, checkpoint };
  }

  /** Whether `checkpoint` is signed by a key that came after `signer`. */
  isSignedAfter(checkpoint: string, signer: NoteSigner): boolean {
    const later = this.open(checkpoint)?.signer;
    return later !== undefined && this.#positionOf(later) > this.#positionOf(signer);
  }

  /** Picks up a key file that another server has made since. */
  async reload(): Promise<void> {
    this.#take(await loadLogKeys(this.settings));
  }

  /** The key that follows `current`. Null if keys come from settings, and none has been given. */
  async next(current: NoteSigner): Promise<NoteSigner | null> {
    await this.reload();
    if (this.#positionOf(current) === this.#signers.length - 1 && !this.settings.logKey) {
      await makeNextLogKey(this.settings);
      await this.reload();
    }
    return this.#signers[this.#positionOf(current) + 1] ?? null;
  }

  #positionOf({ verifier }: NoteSigner): number {
    return this.#signers.findLastIndex((signer) => signer.verifier.text === verifier.text);
  }

  #take(keys: Key[]): void {
    if (keys.length > 0) {
      this.#signers = keys.map((key) => noteSigner(this.origin, ed25519FromSeed(key.bytes)));
    }
  }
}
