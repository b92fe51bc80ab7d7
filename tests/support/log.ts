import { PORTAL } from "@/lib/core/protocol/entries";
import { Wakeups } from "@/lib/portal/db/wakeups";
import { openLog } from "@/lib/portal/log/open-log";
import { scratchFolder } from "./installation";

/**
 * The log as a second server has it: the same database and keys, but a memory and a data folder of
 * its own. It works on the embedded database too.
 */
export function openSecondLog({ portal: { db, settings, keys, url, logger } }) {
  const own = {
    ...settings,
    dataDir: scratchFolder(),
    logKey: keys.log[0].bytes,
    encryptionKey: keys.encryption.bytes,
  };
  return openLog(db, { settings: own, url, logger, wakeups: new Wakeups() });
}

/** Appends an entry that no table depends on. */
export function mark(commit, name = "mark") {
  return commit.append("gate.rotated", PORTAL, { gate: "gate_none", name });
}

/** Every event of the check of the whole log. The last is its result. */
export async function checkEvents(person) {
  return (await person.get("/api/v1/log/check")).body
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

export function refusal(status, code, detail) {
  return { status, body: detail === undefined ? { code } : { code, detail } };
}
