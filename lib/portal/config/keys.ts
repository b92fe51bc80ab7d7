import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { type Bytes, randomBytes, toHex } from "@/lib/core/base/bytes";
import { OperatorError } from "@/lib/core/base/errors";
import { hmacSha256 } from "@/lib/core/crypto/primitives";
import { createPrivateFile, readIfThere } from "@/lib/core/system/private-files";
import { parseKey, type Settings } from "./settings";

export interface Key {
  bytes: Bytes;
  /** The setting or file that it came from, for messages. */
  source: string;
}

export interface Keys {
  /** The Ed25519 seeds that sign checkpoints, oldest first. */
  log: Key[];
  /** Every other secret of the server derives from it. */
  encryption: Key;
}

/** The first is log.key, and each rotation adds log-2.key, log-3.key and so on. */
export const LOG_KEY_FILE = /^log(?:-([1-9]\d*))?\.key$/;

/**
 * Keys are made only for a new log. Making one for an existing log would hide that the real one is
 * lost.
 */
export async function loadKeys(
  settings: Settings,
  { isNewLog }: { isNewLog: boolean },
): Promise<Keys> {
  const logPath = join(settings.dataDir, "log.key");
  const encryptionPath = join(settings.dataDir, "encryption.key");
  if (isNewLog && !settings.logKey) await makeKeyFile(logPath);
  if (isNewLog && !settings.encryptionKey) await makeKeyFile(encryptionPath);
  const log = await loadLogKeys(settings);
  if (log.length === 0) throw missingKey(logPath, "HOLDPOINT_LOG_KEY");
  const [encryption] = settings.encryptionKey
    ? [{ bytes: settings.encryptionKey, source: "HOLDPOINT_ENCRYPTION_KEY" }]
    : await readKeyFile(encryptionPath);
  if (!encryption) throw missingKey(encryptionPath, "HOLDPOINT_ENCRYPTION_KEY");
  return { log, encryption };
}

export async function loadLogKeys({ logKey, nextLogKey, dataDir }: Settings): Promise<Key[]> {
  if (logKey) {
    return [
      { bytes: logKey, source: "HOLDPOINT_LOG_KEY" },
      ...(nextLogKey ? [{ bytes: nextLogKey, source: "HOLDPOINT_NEXT_LOG_KEY" }] : []),
    ];
  }
  const files = await logKeyFiles(dataDir);
  const keys = await Promise.all(files.map(({ name }) => readKeyFile(join(dataDir, name))));
  return keys.flat();
}

export async function makeNextLogKey({ dataDir }: Settings): Promise<void> {
  const newest = (await logKeyFiles(dataDir)).at(-1)?.number ?? 1;
  await makeKeyFile(join(dataDir, `log-${newest + 1}.key`));
}

/** A separate secret for each use, so that none can stand in for another. */
export function deriveSecret(keys: Keys, use: string, orgId: string): Bytes {
  return hmacSha256(keys.encryption.bytes, `holdpoint ${use}\n${orgId}`);
}

async function logKeyFiles(dataDir: string): Promise<{ name: string; number: number }[]> {
  const names = (await readdir(dataDir)).filter((name) => LOG_KEY_FILE.test(name));
  return names
    .map((name) => ({ name, number: Number(LOG_KEY_FILE.exec(name)?.[1] ?? 1) }))
    .sort((a, b) => a.number - b.number);
}

async function readKeyFile(path: string): Promise<Key[]> {
  const text = await readIfThere(path);
  return text === null ? [] : [{ bytes: parseKey(text, path), source: path }];
}

function makeKeyFile(path: string): Promise<void> {
  return createPrivateFile(path, `${toHex(randomBytes(32))}\n`);
}

function missingKey(path: string, setting: string): OperatorError {
  return new OperatorError(
    `This database already has a log, but its key ${path} is missing: ` +
      `restore that file or set ${setting}.`,
  );
}
