import { isDatabaseFault } from "./database";
import type { Platform, Reader } from "./platform";

/**
 * Runs a write that only notes a credential's use, and returns null if the database refuses it, so
 * that reads outlast a full disk.
 * A commit has no logger, and there the fault must be thrown: it has already ended the transaction.
 */
export async function noteUse<Result>(
  { logger }: Reader & Partial<Pick<Platform, "logger">>,
  write: PromiseLike<Result>,
): Promise<Result | null> {
  try {
    return await write;
  } catch (error) {
    if (!logger || !isDatabaseFault(error)) throw error;
    logger.warn({ error }, "A credential's use could not be noted.");
    return null;
  }
}
