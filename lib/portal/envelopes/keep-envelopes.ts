import { type Bytes, randomBytes, toHex } from "@/lib/core/base/bytes";
import { commitmentOf, SALT_SIZE } from "@/lib/core/crypto/commitment";
import { sha256 } from "@/lib/core/crypto/primitives";
import type { ReceivedEnvelope } from "@/lib/core/protocol/check-batch";
import type { EnvelopeSeal } from "@/lib/core/protocol/entries";
import { commandOf, differingPreview, placeOf, textAt } from "@/lib/core/protocol/envelope";
import { compactJson, type ExactObject } from "@/lib/core/protocol/exact-json";
import { reportedFiles } from "@/lib/core/protocol/reported-files";
import { normaliseToken } from "@/lib/core/protocol/normalise";
import { showsArguments } from "@/lib/core/protocol/shown-arguments";
import { type StakesLines, stakesLines } from "@/lib/core/wording/impact-words";
import { summariseAction } from "@/lib/core/wording/summarise-action";
import { type ActionWords, wordAction } from "@/lib/core/wording/word-action";
import { recordsJson } from "@/lib/portal/db/direct";
import type { Reader } from "@/lib/portal/db/platform";
import type { Commit } from "@/lib/portal/log/commit";
import { Prisma } from "@/prisma/generated/client";
import { copyKeyOf } from "./copy-key";
import { EnvelopeCipher } from "./envelope-cipher";

export interface SealedEnvelope {
  /** What the entry holds in the envelope's place. */
  seal: NonNullable<EnvelopeSeal>;
  row: ActionWords &
    StakesLines & {
      salt: Bytes;
      body: string;
      summary: string;
      reversibility: string | null;
      actionKey: string | null;
      copyKey: string | null;
    };
}

export type Described = Omit<SealedEnvelope["row"], "salt" | "body" | "actionKey"> & {
  hasCommand: boolean;
  hasArguments: boolean;
};

const BYTES_A_WEIGHT = 4096;

/**
 * A batch's weight in the write queue: a large envelope takes as much time and memory as many
 * records.
 */
export function weightOf(records: { envelope: ReceivedEnvelope | null }[]): number {
  const bytes = records.reduce(
    (sum, { envelope }) => sum + Buffer.byteLength(envelope?.text ?? ""),
    0,
  );
  return records.length + Math.floor(bytes / BYTES_A_WEIGHT);
}

/** Call it before the commit: masking a large command takes time that the log's lock should not. */
export function describeEnvelope(value: ExactObject): Described {
  const reversibility = textAt(value, "axes", "reversibility");
  return {
    summary: summariseAction(value),
    ...wordAction(value),
    ...stakesLines(value),
    reversibility: reversibility && normaliseToken(reversibility),
    copyKey: copyKeyOf(value),
    hasCommand: commandOf(value) !== null,
    hasArguments: showsArguments(value),
  };
}

export function sealEnvelope(
  { value, text }: ReceivedEnvelope,
  gateId: string,
  described: Described = describeEnvelope(value),
): SealedEnvelope {
  return sealText(text, described, actionKeyOf(value, gateId));
}

/** For an envelope's shortened form, or whatever else is kept in the same way. */
export function sealText(
  body: string,
  { hasCommand, hasArguments, ...described }: Described,
  actionKey: string | null,
): SealedEnvelope {
  const salt = randomBytes(SALT_SIZE);
  return {
    seal: {
      commitment: commitmentOf(salt, body),
      has_command: hasCommand,
      ...(hasArguments && { has_arguments: true }),
    },
    row: { ...described, salt, body, actionKey },
  };
}

export async function keepEnvelopes(
  commit: Commit,
  kept: { entryIndex: bigint; envelope: SealedEnvelope }[],
): Promise<void> {
  if (kept.length === 0) return;
  const rows = kept.map(({ entryIndex, envelope }) => ({ ...envelope.row, entryIndex }));
  await commit.direct.send(envelopeRowsSql(commit, rows));
}

/** The statement that stores these rows, encrypted. */
export function envelopeRowsSql(
  reader: Reader,
  rows: (SealedEnvelope["row"] & { entryIndex: bigint })[],
): Prisma.Sql {
  const cipher = new EnvelopeCipher(reader);
  const records = rows.map((row) => ({
    entry_index: row.entryIndex,
    encrypted: cipher.encrypt(row.entryIndex, row).toString("base64"),
    summary: row.summary,
    target: row.target,
    headline: row.headline,
    operation: row.operation,
    money: row.money,
    count: row.count,
    repository: row.repository,
    stakes: row.stakes,
    nameless_stakes: row.namelessStakes,
    reversibility: row.reversibility,
    action_key: cipher.lookupKey(row.actionKey),
    copy_key: cipher.lookupKey(row.copyKey),
  }));
  return Prisma.sql`
    INSERT INTO envelope (
      org_id, entry_index, encrypted, summary, target, reversibility, action_key, copy_key,
      headline, operation, money, count, repository, stakes, nameless_stakes)
    SELECT ${reader.orgId}, entry_index, decode(encrypted, 'base64'), summary, target,
      reversibility, action_key, copy_key, headline, operation, money, count, repository,
      stakes, nameless_stakes
    FROM json_to_recordset(${recordsJson(records)}::json) AS kept (
      entry_index bigint, encrypted text, summary text, target text, reversibility text,
      action_key text, copy_key text, headline text, operation text, money text, count float8,
      repository text, stakes text, nameless_stakes text)`;
}

/**
 * Equal only for the same command, arguments and target, in the same place. A CI run is new each
 * time, so it is no part of the place.
 */
function actionKeyOf(envelope: ExactObject, gateId: string): string | null {
  const command = commandOf(envelope);
  const params = envelope.params ?? {};
  if (
    command === null &&
    compactJson(params) === "{}" &&
    textAt(envelope, "target", "ref") === null
  ) {
    return null;
  }
  const place = placeOf(envelope).filter(({ name }) => name !== "CI run");
  // A script that has changed is another action. A credential file's hash is new each time.
  const files = reportedFiles(envelope).filter(({ omitted }) => !omitted || omitted === "cut");
  return toHex(
    sha256(
      compactJson([
        gateId,
        differingPreview(envelope) ?? command,
        params,
        envelope.action ?? null,
        envelope.target ?? null,
        envelope.magnitude ?? null,
        place,
        ...files.map((file) => file.sha256),
      ]),
    ),
  );
}
