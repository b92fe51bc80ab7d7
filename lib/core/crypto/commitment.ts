import { toHex } from "@/lib/core/base/bytes";
import { sha256 } from "./primitives";

/** Fixed, or bytes could move between the salt and the text. */
export const SALT_SIZE = 32;

/**
 * What an entry holds in an envelope's place. Without the salt, a guessed command could be tested
 * against the log.
 */
export function commitmentOf(salt: Uint8Array, text: string): string {
  return toHex(sha256(salt, text));
}
