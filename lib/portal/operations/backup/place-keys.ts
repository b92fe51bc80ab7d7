import { existsSync } from "node:fs";
import { join } from "node:path";
import { toHex } from "@/lib/core/base/bytes";
import { OperatorError } from "@/lib/core/base/errors";
import { readIfThere } from "@/lib/core/system/private-files";
import { loadLogKeys } from "@/lib/portal/config/keys";
import { parseKey, type Settings } from "@/lib/portal/config/settings";
import { Keyring } from "@/lib/portal/log/keyring";
import type { Header } from "./format";

interface KeyFile {
  path: string;
  key: string;
}

/**
 * Unsetting a newer key would leave only the one that it retired, perhaps because that had leaked.
 */
const OTHER_LOG_KEY =
  "HOLDPOINT_LOG_KEY is not the key that this backup needs. " +
  "If the key was rotated after the backup, keep the newer one: " +
  "move it to HOLDPOINT_NEXT_LOG_KEY, and put the backup's in HOLDPOINT_LOG_KEY " +
  '(see "After a key rotation" in docs/operating.md). ' +
  "Unset it only if it was never this log's key.";
const OTHER_ENCRYPTION_KEY =
  "HOLDPOINT_ENCRYPTION_KEY is not the key that this backup needs. " +
  "Unset it, and the backup's own key is put in the data folder.";

/**
 * The key files that the data folder lacks. A key that is already there, or in the settings, must
 * be the backup's: none is ever replaced.
 */
export async function missingKeyFiles(
  settings: Settings,
  { keys, origin, checkpoint }: Header,
): Promise<KeyFile[]> {
  const { dataDir, logKey, encryptionKey } = settings;
  const present = logKey || existsSync(dataDir) ? await loadLogKeys(settings) : [];
  if (logKey && !new Keyring(origin, settings, present).open(checkpoint)) {
    throw new OperatorError(OTHER_LOG_KEY);
  }
  if (encryptionKey && toHex(encryptionKey) !== keys.encryption) {
    throw new OperatorError(OTHER_ENCRYPTION_KEY);
  }
  const wanted = [
    ...(logKey
      ? []
      : keys.log.filter(({ key }) => !present.some(({ bytes }) => toHex(bytes) === key))),
    ...(encryptionKey ? [] : [{ file: "encryption.key", key: keys.encryption }]),
  ];
  const missing: KeyFile[] = [];
  for (const { file, key } of wanted) {
    const path = join(dataDir, file);
    const text = await readIfThere(path);
    if (text === null) missing.push({ path, key });
    else if (toHex(parseKey(text, path)) !== key) {
      throw new OperatorError(
        `${path} holds another key than the backup's, and a key is never replaced. ` +
          "Set HOLDPOINT_DATA_DIR to a new folder.",
      );
    }
  }
  return missing;
}
