// Who may decide, and which gates may ask, must be what the log says.
import { isDeepStrictEqual } from "node:util";
import { knownTime, type Micros } from "@/lib/core/base/time";
import type { EntryType } from "@/lib/core/protocol/entries";
import type { Reader } from "@/lib/portal/db/platform";
import { differingColumn } from "@/lib/portal/log/compare-projection";
import { readEntries } from "@/lib/portal/log/read-entries";
import { Broken } from "./broken";

/** By id: the entry that last spoke of it, and what its row should say. */
type Expected<Facts> = Map<string, { index: number; facts: Facts }>;

export async function checkMembers(reader: Reader): Promise<void> {
  type Facts = {
    email: string;
    role: string;
    teams: string[];
    ssoIssuer: string | null;
    ssoSubject: string | null;
    chatWorkspace: string | null;
    chatUser: string | null;
    isRemoved: boolean;
  };
  const expected: Expected<Facts> = new Map();
  const change = (index: number, id: string, changed: Partial<Facts>): void => {
    const facts = expected.get(id)?.facts;
    if (!facts) {
      throw new Broken(index, `Entry ${index} is about a member whom no earlier entry admitted.`);
    }
    expected.set(id, { index, facts: { ...facts, ...changed } });
  };
  const types: EntryType[] = [
    "member.joined",
    "member.role_changed",
    "member.teams_changed",
    "member.sso_linked",
    "member.chat_linked",
    "member.chat_unlinked",
    "member.removed",
  ];
  for (const { index, entry } of await readEntries(reader, { type: { in: types } })) {
    if (!entry) continue;
    const { type, data } = entry;
    if (type === "member.joined") {
      expected.set(data.member.id, {
        index,
        facts: {
          email: data.member.email,
          role: data.role,
          teams: [],
          ssoIssuer: null,
          ssoSubject: null,
          chatWorkspace: null,
          chatUser: null,
          isRemoved: false,
        },
      });
    }
    if (type === "member.role_changed") {
      change(index, data.member.id, { email: data.member.email, role: data.to });
    }
    if (type === "member.teams_changed") {
      // Otherwise the next honest change would carry an edit to the table into the log.
      if (!isDeepStrictEqual(data.from, expected.get(data.member.id)?.facts.teams ?? data.from)) {
        throw new Broken(
          index,
          `Entry ${index} starts from teams that the log had not given that member.`,
        );
      }
      change(index, data.member.id, { teams: data.to });
    }
    if (type === "member.sso_linked") {
      change(index, data.member.id, { ssoIssuer: data.issuer, ssoSubject: data.subject });
    }
    if (type === "member.chat_linked") {
      change(index, data.member.id, { chatWorkspace: data.workspace, chatUser: data.user });
    }
    if (type === "member.chat_unlinked") {
      change(index, data.member.id, { chatWorkspace: null, chatUser: null });
    }
    if (type === "member.removed") {
      change(index, data.member.id, { email: data.member.email, role: data.role, isRemoved: true });
    }
  }
  const rows = await reader.db.member.findMany({ where: { orgId: reader.orgId } });
  compare(
    "member",
    expected,
    rows.map((row) => ({ ...row, isRemoved: row.removedAt !== null })),
  );
}

export async function checkInvitations(reader: Reader): Promise<void> {
  const expected: Expected<{ email: string; role: string; expiresAt: Micros; isEnded: boolean }> =
    new Map();
  for (const { index, entry } of await readEntries(reader, {
    type: { in: ["invitation.created", "invitation.withdrawn", "member.joined"] },
  })) {
    if (entry?.type === "invitation.created") {
      const { invitation, email, role, expires_at } = entry.data;
      expected.set(invitation, {
        index,
        facts: { email, role, expiresAt: knownTime(expires_at), isEnded: false },
      });
    }
    if (entry?.type === "invitation.withdrawn" || entry?.type === "member.joined") {
      end(expected, entry.data.invitation, index);
    }
  }
  const rows = await reader.db.invitation.findMany({ where: { orgId: reader.orgId } });
  compare(
    "invitation",
    expected,
    rows.map((row) => ({ ...row, isEnded: row.endedAt !== null })),
  );
}

export async function checkApiTokens(reader: Reader): Promise<void> {
  const expected: Expected<{
    memberId: string;
    name: string;
    scopes: string;
    expiresAt: Micros;
    isEnded: boolean;
  }> = new Map();
  for (const { index, entry } of await readEntries(reader, {
    type: { in: ["api_token.created", "api_token.revoked"] },
  })) {
    if (entry?.type === "api_token.created") {
      const { api_token, member, name, scopes, expires_at } = entry.data;
      expected.set(api_token, {
        index,
        facts: {
          memberId: member.id,
          name,
          scopes: JSON.stringify(scopes),
          expiresAt: knownTime(expires_at),
          isEnded: false,
        },
      });
    }
    if (entry?.type === "api_token.revoked") end(expected, entry.data.api_token, index);
  }
  const rows = await reader.db.apiToken.findMany({ where: { orgId: reader.orgId } });
  compare(
    "API token",
    expected,
    rows.map((row) => ({
      ...row,
      scopes: JSON.stringify(row.scopes),
      isEnded: row.revokedAt !== null,
    })),
  );
}

export async function checkPasskeys(reader: Reader): Promise<void> {
  const expected: Expected<{
    memberId: string;
    credential: string;
    name: string;
    enrolledIndex: bigint;
    isEnded: boolean;
  }> = new Map();
  for (const { index, entry } of await readEntries(reader, {
    type: { in: ["passkey.enrolled", "passkey.removed"] },
  })) {
    if (entry?.type === "passkey.enrolled") {
      const { passkey, member, credential, name } = entry.data;
      expected.set(passkey, {
        index,
        facts: {
          memberId: member.id,
          credential,
          name,
          enrolledIndex: BigInt(index),
          isEnded: false,
        },
      });
    }
    if (entry?.type === "passkey.removed") end(expected, entry.data.passkey, index);
  }
  const rows = await reader.db.passkey.findMany({ where: { orgId: reader.orgId } });
  compare(
    "passkey",
    expected,
    rows.map((row) => ({ ...row, isEnded: row.removedAt !== null })),
  );
}

export async function checkGates(reader: Reader): Promise<void> {
  const expected: Expected<{
    name: string;
    environment: string | null;
    coreUrl: string | null;
    workstation: boolean;
    isEnded: boolean;
  }> = new Map();
  for (const { index, entry } of await readEntries(reader, {
    type: { in: ["gate.registered", "gate.revoked"] },
  })) {
    if (entry?.type === "gate.registered") {
      const { gate, name, environment, core_url, workstation } = entry.data;
      expected.set(gate, {
        index,
        facts: { name, environment, coreUrl: core_url, workstation, isEnded: false },
      });
    }
    if (entry?.type === "gate.revoked") end(expected, entry.data.gate, index);
  }
  const rows = await reader.db.gate.findMany({ where: { orgId: reader.orgId } });
  compare(
    "gate",
    expected,
    rows.map((row) => ({ ...row, isEnded: row.revokedAt !== null })),
  );
}

function end<Facts extends { isEnded: boolean }>(
  expected: Expected<Facts>,
  id: string | null,
  index: number,
): void {
  const facts = id === null ? undefined : expected.get(id)?.facts;
  if (id !== null && facts) expected.set(id, { index, facts: { ...facts, isEnded: true } });
}

function compare<Facts extends object>(
  what: string,
  expected: Expected<Facts>,
  rows: (Facts & { id: string })[],
): void {
  const stored = new Map(rows.map((row) => [row.id, row]));
  for (const [id, { index, facts }] of expected) {
    const row = stored.get(id);
    if (row && !differingColumn<Facts>(row, facts)) continue;
    throw new Broken(
      index,
      `The ${what} that entry ${index} records ${row ? "was changed in" : "is missing from"} the ${what}s table. The log itself is whole.`,
    );
  }
  const stranger = rows.find((row) => !expected.has(row.id));
  if (stranger) {
    throw new Broken(null, `The ${what}s table has ${stranger.id}, which no entry records.`);
  }
}
