// Where a machine keeps what it must know and tell about outages. All of it lies in the folder
// that an agent may not change unheld.
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import type { EngineAccess } from "@/lib/agent/sdk/engine-client";
import { configFolder } from "@/lib/agent/sdk/surroundings";

/** A stored credential is known by its file, so that the one which replaces it takes over. */
export function journalFolder(access: EngineAccess): string {
  const { gate, credentialsFile, token } = access;
  const name = fingerprint(addressOf(access), gate, credentialsFile ?? token);
  return join(allJournalsFolder(), name);
}

export function allJournalsFolder(): string {
  return join(configFolder(), "journal");
}

/** The file that lists this token's journal among those of its owner, whom the portal names. */
export function listingFile(access: EngineAccess, owner: string): string {
  const folder = `owner-${fingerprint(addressOf(access), owner)}`;
  return join(allNotesFolder(), folder, basename(journalFolder(access)));
}

/** All stored credentials of one gate share it. */
export function notesFolder(access: EngineAccess): string {
  const name = fingerprint(addressOf(access), access.gate ?? access.token);
  return join(allNotesFolder(), name);
}

export function allNotesFolder(): string {
  return join(configFolder(), "outage");
}

/** None if the folder is missing or cannot be read. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** FNV-1a, since an allowed call cannot wait for node:crypto. Its 64 bits give no token away. */
export function fingerprint(...parts: (string | undefined)[]): string {
  let hash = 0xcbf29ce484222325n;
  for (const byte of Buffer.from(JSON.stringify(parts))) {
    hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  }
  return hash.toString(16).padStart(16, "0");
}

/** Whether the address may be used is for the request to say, since this must not throw. */
function addressOf({ url }: EngineAccess): string {
  return String(url).trim().replace(/\/+$/, "");
}
