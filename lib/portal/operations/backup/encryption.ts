// A backup is encrypted in the age format, so that the `age` program opens it without Holdpoint.
import type { ReadableStream as NodeReadableStream } from "node:stream/web";
import { Decrypter, Encrypter } from "age-encryption";
import { messageOf, OperatorError } from "@/lib/core/base/errors";

export const AGE_OPENING = "age-encryption.org/v1\n";

/** Room for a hundred recipients of the largest kind. */
export const LONGEST_AGE_HEADER = 256 * 1024;

/** Who can open a new backup. */
export type Protection = { passphrase: string } | { recipients: string[] } | "unencrypted";

/** What an operator has brought to open one with. */
export interface BackupSecrets {
  passphrase: string | null;
  identities: string[];
}

type Chunks = AsyncIterable<Uint8Array>;

export async function* encrypt(chunks: Chunks, protection: Protection): Chunks {
  if (protection === "unencrypted") return yield* chunks;
  const encrypter = new Encrypter();
  if ("passphrase" in protection) encrypter.setPassphrase(protection.passphrase);
  else protection.recipients.forEach((recipient) => encrypter.addRecipient(recipient));
  yield* fromWebStream(await encrypter.encrypt(toWebStream(chunks)));
}

/**
 * The key of the file that begins with `start`, or null if its header is damaged.
 * Getting it from a passphrase is slow by design, so it is got once for all readings of the file.
 */
export async function unlockFile(
  path: string,
  start: Buffer,
  { passphrase, identities }: BackupSecrets,
): Promise<Uint8Array | null> {
  const needsPassphrase = start.toString("latin1").startsWith(`${AGE_OPENING}-> scrypt `);
  if (needsPassphrase && passphrase === null) {
    throw new OperatorError(
      `${path} is encrypted to a passphrase. ` +
        "Put it in a file, and name that file in HOLDPOINT_BACKUP_PASSPHRASE_FILE.",
    );
  }
  if (!needsPassphrase && identities.length === 0) {
    throw new OperatorError(
      `${path} is encrypted to a recipient. Add --identity with the file of its private key.`,
    );
  }
  const decrypter = new Decrypter();
  if (passphrase !== null) decrypter.addPassphrase(passphrase);
  for (const identity of identities) decrypter.addIdentity(identity);
  try {
    return await decrypter.decryptHeader(start);
  } catch (error) {
    if (!messageOf(error).startsWith("no identity matched")) return null;
    const cause = needsPassphrase ? "The passphrase is wrong" : "It was made for another key";
    throw new OperatorError(`${path} cannot be decrypted. ${cause}, or its start is damaged.`);
  }
}

/** Fails at the first chunk that was changed, and at the end of a file that was cut short. */
export async function* decrypt(chunks: Chunks, fileKey: Uint8Array): Chunks {
  const decrypter = new Decrypter();
  decrypter.addIdentity({ unwrapFileKey: () => fileKey });
  yield* fromWebStream(await decrypter.decrypt(toWebStream(chunks)));
}

/** Pulls one chunk at a time. `Readable.toWeb` would read thousands ahead of a slow disk. */
function toWebStream(chunks: Chunks): ReadableStream<Uint8Array> {
  const iterator = chunks[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller) {
      const next = await iterator.next();
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
    async cancel() {
      await iterator.return?.();
    },
  });
}

function fromWebStream(stream: ReadableStream<Uint8Array>): Chunks {
  return stream as NodeReadableStream<Uint8Array>;
}
