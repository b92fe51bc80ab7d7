import { toHex } from "@/lib/core/base/bytes";
import { OperatorError } from "@/lib/core/base/errors";
import { newId } from "@/lib/core/base/ids";
import type { Micros } from "@/lib/core/base/time";
import type { NoteSigner } from "@/lib/core/crypto/signed-note";
import { FIRST_PREV, PORTAL } from "@/lib/core/protocol/entries";
import { deriveSecret, type Keys, loadKeys } from "@/lib/portal/config/keys";
import { DATABASE_CLOCK, now } from "@/lib/portal/db/clock";
import type { Platform } from "@/lib/portal/db/platform";
import { writeTransaction } from "@/lib/portal/db/write-transaction";
import type { Organisation, PrismaClient } from "@/prisma/generated/client";
import { Commit } from "./commit";
import { HeadNote } from "./head-note";
import { Keyring } from "./keyring";
import { Log, type Portal } from "./log";
import { Memory } from "./memory";
import { ProvedSettings } from "./proved-settings";
import { readKeyHistory } from "./read-entries";
import { writeEntries } from "./write-entries";

type Surroundings = Pick<Platform, "settings" | "url" | "wakeups" | "logger">;

/** Opens the database's log, or begins one in an empty database. */
export async function openLog(client: PrismaClient, surroundings: Surroundings): Promise<Portal> {
  const existing = await client.organisation.findFirst();
  const keys = await loadKeys(surroundings.settings, { isNewLog: existing === null });
  const organisation = existing ?? (await beginLog(client, surroundings, keys));
  const keyring = new Keyring(organisation.origin, surroundings.settings, keys.log);
  const loggedSettings = new ProvedSettings(keyring);
  const platform = { ...surroundings, db: client, orgId: organisation.id, keys, loggedSettings };
  if (organisation.keyCheck !== keyCheck(keys, organisation.id)) {
    throw wrongKey(keys.encryption.source);
  }
  if (!(await hasKeyOfLog(platform, keyring))) {
    throw wrongKey(keys.log.map((key) => key.source).join(" or "));
  }
  // After a rotation, the key that signed this server's note may have been destroyed.
  const hasRotated = (await readKeyHistory(platform)).length > 1;
  const note = await HeadNote.load(
    platform,
    (checkpoint) => hasRotated || keyring.open(checkpoint) !== null,
  );
  return { ...platform, log: new Log(platform, client, keyring, note) };
}

function beginLog(
  client: PrismaClient,
  surroundings: Surroundings,
  keys: Keys,
): Promise<Organisation> {
  return writeTransaction(client, async (db, direct) => {
    // Several servers may start on an empty database at once.
    await db.$executeRaw`LOCK TABLE organisation IN EXCLUSIVE MODE`;
    const winner = await db.organisation.findFirst();
    if (winner) return winner;
    const orgId = newId("org");
    const origin = `${new URL(surroundings.url).hostname.replace(/[^\w.-]/g, "")}/holdpoint/${orgId.slice(-12)}`;
    const keyring = new Keyring(origin, surroundings.settings, keys.log);
    const [signer] = keyring.signers as [NoteSigner];
    // The earlier of the two clocks, since either one running ahead would pin every later time in
    // the future.
    const [row] = await db.$queryRaw<
      { clock: Micros }[]
    >`SELECT least(${DATABASE_CLOCK}, ${now()}) AS clock`;
    const emptyTip = {
      frontier: { size: 0, hashes: [] },
      lastHash: FIRST_PREV,
      lastTime: 0n,
      lastClock: 0n,
    };
    const commit = new Commit(
      { ...surroundings, db, orgId, keys, loggedSettings: new ProvedSettings(keyring) },
      direct,
      new Memory(),
      "",
      emptyTip,
      row?.clock ?? now(),
      signer,
    );
    const { time } = commit.append("log.created", PORTAL, {
      organisation: orgId,
      origin,
      verifier_key: signer.verifier.text,
    });
    await db.logHead.create({ data: { orgId, checkpoint: "" } });
    await writeEntries(commit);
    return db.organisation.create({
      data: { id: orgId, origin, keyCheck: keyCheck(keys, orgId), createdAt: time },
    });
  });
}

/** A damaged head with the right key must still start, so that the pages can say what is wrong. */
async function hasKeyOfLog(platform: Platform, keyring: Keyring): Promise<boolean> {
  const head = await platform.db.logHead.findUnique({ where: { orgId: platform.orgId } });
  if (head && keyring.open(head.checkpoint)) return true;
  const current = (await readKeyHistory(platform)).at(-1)?.verifier_key;
  return keyring.signers.some(({ verifier }) => verifier.text === current);
}

export function keyCheck(keys: Keys, orgId: string): string {
  return toHex(deriveSecret(keys, "key check", orgId));
}

function wrongKey(source: string): OperatorError {
  return new OperatorError(
    `The key in ${source} is not the one that this database's log was made with: put the right key there.`,
  );
}
