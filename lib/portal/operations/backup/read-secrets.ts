// Reads the passphrase and the age keys of a backup. No message repeats what it was given,
// since that may be a secret put in the wrong place.
import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { Decrypter, Encrypter } from "age-encryption";
import { savedText } from "@/lib/audit/verify/read-text";
import { OperatorError, systemCode } from "@/lib/core/base/errors";
import { plain, readSecret, type Variables } from "@/lib/core/system/variables";
import type { BackupSecrets, Protection } from "./encryption";

const PASSPHRASE = "HOLDPOINT_BACKUP_PASSPHRASE";
const RECIPIENT = "HOLDPOINT_BACKUP_RECIPIENT";

const SHORTEST_PASSPHRASE = 16;
const MOST_RECIPIENTS = 100;
const LARGEST_KEY_FILE = 2 ** 20;

const NO_PROTECTION = `It would hold the portal's private keys, so say how to encrypt it:
  to a public key:  run age-keygen, and give its age1… key in --recipient or ${RECIPIENT}
  to a passphrase:  put one in a file, and name that file in ${PASSPHRASE}_FILE
  not at all:       add --unencrypted`;

export interface ProtectionFlags {
  recipient?: string[];
  unencrypted?: boolean;
}

/** A flag outranks the settings. */
export async function readProtection(
  variables: Variables,
  flags: ProtectionFlags,
): Promise<Protection> {
  if (flags.unencrypted) return "unencrypted";
  if (flags.recipient) return readRecipients(flags.recipient, "--recipient");
  const recipient = plain(variables, RECIPIENT);
  const passphrase = readPassphrase(variables);
  if (recipient !== null && passphrase !== null) {
    throw new OperatorError(`Set ${RECIPIENT} or ${PASSPHRASE}, not both.`);
  }
  if (recipient !== null) return readRecipients([recipient], RECIPIENT);
  if (passphrase === null) throw new OperatorError(NO_PROTECTION);
  if (/^ | $|[^\S ]|\p{Cf}/u.test(passphrase)) {
    throw new OperatorError(
      `${PASSPHRASE} begins or ends with a space, or has a no-break space or an invisible ` +
        "character. That would be missed when it is typed again.",
    );
  }
  if ([...passphrase].length < SHORTEST_PASSPHRASE) {
    throw new OperatorError(`${PASSPHRASE} must have at least ${SHORTEST_PASSPHRASE} characters.`);
  }
  return { passphrase };
}

export async function readBackupSecrets(
  variables: Variables,
  identityFile: string | undefined,
): Promise<BackupSecrets> {
  const identities = identityFile === undefined ? [] : await readIdentities(identityFile);
  return { passphrase: readPassphrase(variables), identities };
}

function readPassphrase(variables: Variables): string | null {
  const passphrase = readSecret(variables, PASSPHRASE);
  // A misread file would lock the backup with a passphrase that nobody knows.
  if (passphrase !== null && /[\p{Cc}\uFFFD\uFEFF]/u.test(passphrase)) {
    throw new OperatorError(`${PASSPHRASE} must be one line of UTF-8 text, with no tab.`);
  }
  return passphrase;
}

/** Each value is public keys, separated by commas or spaces, or else the name of a file of them. */
async function readRecipients(values: string[], source: string): Promise<Protection> {
  const recipients: string[] = [];
  for (const value of values) {
    const isKeys = /^(age1[a-z\d]+([\s,]|$)|AGE-SECRET-KEY-|ssh-\S+ )/.test(value.trim());
    const keys = isKeys
      ? value.split(/[\s,]+/).filter(Boolean)
      : await readKeyFile(value, `${source} must be a public key (age1…) or a file of them`);
    for (const key of keys) await requireRecipient(key, source);
    recipients.push(...keys);
  }
  if (recipients.length > MOST_RECIPIENTS) {
    throw new OperatorError(`A backup takes at most ${MOST_RECIPIENTS} recipients.`);
  }
  return { recipients };
}

async function requireRecipient(key: string, source: string): Promise<void> {
  if (key.startsWith("AGE-SECRET-KEY-")) {
    throw new OperatorError(
      `${source} gives a private key. Keep that off this machine, ` +
        "and give its public key, which age-keygen -y prints.",
    );
  }
  try {
    const encrypter = new Encrypter();
    encrypter.addRecipient(key);
    await encrypter.encrypt("");
  } catch {
    throw new OperatorError(
      `${source} gives something that is not a public key from age-keygen (age1…). ` +
        "Check that it was copied whole. SSH keys and plugins are not supported.",
    );
  }
}

async function readIdentities(path: string): Promise<string[]> {
  const wanted = "--identity must be the file that age-keygen wrote";
  const identities = await readKeyFile(path, wanted);
  try {
    for (const identity of identities) new Decrypter().addIdentity(identity);
  } catch {
    throw new OperatorError(
      `${wanted}, but a line of it is neither a private key (AGE-SECRET-KEY-1…) nor a # comment.`,
    );
  }
  return identities;
}

/** A key to a line, with blank lines and # comments, as age reads them. It may be a pipe. */
async function readKeyFile(path: string, wanted: string): Promise<string[]> {
  let bytes: Buffer;
  try {
    bytes = await buffer(createReadStream(path, { end: LARGEST_KEY_FILE }));
  } catch (error) {
    throw new OperatorError(`${wanted}, but no such file can be read (${systemCode(error)}).`);
  }
  const text = bytes.length > LARGEST_KEY_FILE ? null : savedText(bytes);
  if (text === null) throw new OperatorError(`${wanted}, but the file is not text of under 1 MiB.`);
  const lines = text.split(/[\r\n]+/).map((line) => line.trim());
  const keys = lines.filter((line) => line !== "" && !line.startsWith("#"));
  if (keys.length === 0) throw new OperatorError(`${wanted}, but the file holds no key.`);
  return keys;
}
