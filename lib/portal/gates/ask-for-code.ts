// The machine's side of a connect code. It has no credential, so nothing here reaches the log, and
// the rows that it can add are few and short-lived.
import { randomInt } from "node:crypto";
import { Refusal } from "@/lib/core/base/errors";
import { type Micros, MINUTE, SECOND } from "@/lib/core/base/time";
import { hashToken, mintToken } from "@/lib/core/crypto/tokens";
import type { CodeStatus, MachineBody, NewCode } from "@/lib/core/protocol/connect-api";
import { now } from "@/lib/portal/db/clock";
import type { Reader } from "@/lib/portal/db/platform";
import type { Portal } from "@/lib/portal/log/log";
import { readSetting } from "@/lib/portal/log/read-settings";
import { CODE_GATES } from "./code-setting";

const LIFETIME = 10n * MINUTE;
const POLL_SECONDS = 2;
/** RFC 8628's alphabet. With no vowels it spells no words, and eight letters give 34 bits. */
const ALPHABET = "BCDFGHJKLMNPQRSTVWXZ";
const CODE_LETTERS = 8;
/** Only codes that nobody confirmed count, so a whole office can connect from one address. */
const MOST_OPEN = { fromOneAddress: 30, inAll: 1000 };

export async function askForCode(
  portal: Portal,
  { machine, agents }: MachineBody,
  address: string,
): Promise<NewCode> {
  const { db, orgId } = portal;
  const id = { in: [...(await readSetting(portal, CODE_GATES))] };
  if ((await db.gate.count({ where: { orgId, id, revokedAt: null } })) === 0) {
    throw new Refusal(
      "forbidden",
      "No gate of this portal takes codes. An admin turns that on, on a gate's page. " +
        "Until then, use the line from Connect an agent there, which has a --token.",
    );
  }
  const time = now();
  await db.connectCode.deleteMany({ where: { orgId, expiresAt: { lte: time } } });
  await requireRoom(portal, address, time);

  const code = Array.from({ length: CODE_LETTERS }, () => ALPHABET[randomInt(ALPHABET.length)]);
  const { token, hash: tokenHash, stub } = mintToken("registration");
  const codeHash = hashCode(code.join(""));
  const times = { createdAt: time, expiresAt: time + LIFETIME };
  await db.connectCode.create({
    data: { orgId, codeHash, tokenHash, stub, machine, agents, address, ...times },
  });
  return {
    code: code.toSpliced(CODE_LETTERS / 2, 0, "-").join(""),
    url: `${portal.url}/app/gates/connect`,
    token,
    expires_in: Number(LIFETIME / SECOND),
    interval: POLL_SECONDS,
  };
}

/** Requests that race may pass a limit, but by no more than there are database connections. */
async function requireRoom({ db, orgId }: Reader, address: string, time: Micros): Promise<void> {
  const limits = [
    { where: { orgId, address }, most: MOST_OPEN.fromOneAddress, whose: "This address" },
    { where: { orgId }, most: MOST_OPEN.inAll, whose: "This portal" },
  ];
  for (const { where, most, whose } of limits) {
    const open = await db.connectCode.aggregate({ where, _count: true, _min: { expiresAt: true } });
    if (open._count < most) continue;
    const seconds = Number(((open._min.expiresAt ?? time) - time) / SECOND) + 1;
    throw new Refusal(
      "rate_limited",
      `${whose} has ${most} codes that nobody has confirmed. Try again in ` +
        `${Math.ceil(seconds / 60)} min, or use a one-time token from the Gates page.`,
      seconds,
    );
  }
}

export async function readCodeStatus({ db, orgId }: Reader, token: string): Promise<CodeStatus> {
  const where = { orgId, tokenHash: hashToken(token) };
  // Confirming moves the token from this table to the next, so they are read in this order.
  const code = await db.connectCode.findFirst({ where: { ...where, expiresAt: { gt: now() } } });
  if (code) return { status: code.isRefused ? "refused" : "pending", confirmed_by: null };
  const confirmed = await db.registrationToken.findFirst({
    where: { ...where, machine: { not: null }, spentAt: null, expiresAt: { gt: now() } },
    include: { member: true },
  });
  return {
    status: confirmed ? "confirmed" : "ended",
    confirmed_by: confirmed?.member.email ?? null,
  };
}

/** The same for every way in which a person may type the code. */
export function hashCode(typed: string): string {
  const letters = typed.normalize("NFKC").replace(/[^\p{L}\p{N}]/gu, "");
  return hashToken(letters.toUpperCase());
}
