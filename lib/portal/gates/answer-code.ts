// The person's side of a connect code. Confirming it turns the secret that the machine already
// holds into a one-time token, so whatever ends such tokens ends this one too.
import { Refusal } from "@/lib/core/base/errors";
import { formatTime, type Micros, MINUTE } from "@/lib/core/base/time";
import type { CodeRequest } from "@/lib/core/protocol/connect-api";
import { type EntryData, userActor } from "@/lib/core/protocol/entries";
import type { Person } from "@/lib/core/protocol/permissions";
import { now } from "@/lib/portal/db/clock";
import { countAttempt, uncount } from "@/lib/portal/db/count-attempts";
import type { Reader } from "@/lib/portal/db/platform";
import type { Commit } from "@/lib/portal/log/commit";
import { readSetting } from "@/lib/portal/log/read-settings";
import type { ConnectCode } from "@/prisma/generated/client";
import { hashCode } from "./ask-for-code";
import { findLiveGate } from "./change-gate";
import { CODE_GATES } from "./code-setting";
import { recordRegistrationToken } from "./mint-registration-token";

const WRONG_CODES = 10;
/** A code that is confirmed in its last second must still reach its machine. */
const TIME_TO_CONNECT = 2n * MINUTE;

export interface Answer {
  code: string;
  /** The browser's. Null if a proxy hides it. */
  address: string | null;
}

/**
 * Every route that takes a code calls this first, and outside its commit, since a refusal there
 * would undo the count. Each member's wrong codes are counted across all servers.
 */
export async function lookUpCode(
  reader: Reader,
  by: Person,
  { code, address }: Answer,
): Promise<CodeRequest> {
  const key = `code:${by.id}`;
  const seconds = await countAttempt(reader, key, WRONG_CODES);
  if (seconds !== null) {
    await uncount(reader, [key]);
    const detail = `Too many wrong codes. Try again in ${Math.ceil(seconds / 60)} min.`;
    throw new Refusal("rate_limited", detail, seconds);
  }
  const found = await findOpenCode(reader, code, now());
  await uncount(reader, [key]);
  return {
    machine: found.machine,
    agents: found.agents,
    address: found.address,
    your_address: address,
    asked_at: formatTime(found.createdAt),
    expires_at: formatTime(found.expiresAt),
  };
}

/** Returns the id of the one-time token. It is always for the person's own agents. */
export async function confirmCode(
  commit: Commit,
  by: Person,
  answer: Answer,
  gateId: string,
): Promise<string> {
  const code = await findOpenCode(commit, answer.code, commit.time);
  await findLiveGate(commit, gateId);
  if (!(await readSetting(commit, CODE_GATES)).has(gateId)) {
    throw new Refusal(
      "forbidden",
      "This gate takes no codes. An admin turns that on, on its page.",
    );
  }
  const soonest = commit.time + TIME_TO_CONNECT;
  const { machine, agents, tokenHash, stub } = code;
  const id = await recordRegistrationToken(commit, by, {
    gateId,
    member: by,
    purpose: "agent",
    expiresAt: code.expiresAt > soonest ? code.expiresAt : soonest,
    tokenHash,
    stub,
    machine,
    agents,
  });
  commit.append("connect_code.confirmed", userActor(by), {
    gate: gateId,
    registration_token: id,
    ...loggedFacts(code, answer),
  });
  await commit.db.connectCode.delete({ where: { tokenHash } });
  return id;
}

export async function refuseCode(commit: Commit, by: Person, answer: Answer): Promise<void> {
  const code = await findOpenCode(commit, answer.code, commit.time);
  commit.append("connect_code.refused", userActor(by), loggedFacts(code, answer));
  await commit.db.connectCode.update({
    where: { tokenHash: code.tokenHash },
    data: { isRefused: true },
  });
}

/** The addresses themselves stay out, since they are personal data and the log is for good. */
function loggedFacts(code: ConnectCode, { address }: Answer): EntryData<"connect_code.refused"> {
  return {
    claimed: { machine: code.machine, agents: code.agents },
    same_address: address === null ? null : code.address === address,
  };
}

async function findOpenCode(
  { db, orgId }: Reader,
  typed: string,
  time: Micros,
): Promise<ConnectCode> {
  const code = await db.connectCode.findFirst({
    where: { orgId, codeHash: hashCode(typed), isRefused: false, expiresAt: { gt: time } },
  });
  if (code) return code;
  throw new Refusal(
    "not_found",
    "No machine is waiting with this code. Check it, or run connect again: " +
      "a code works once, and for ten minutes.",
  );
}
