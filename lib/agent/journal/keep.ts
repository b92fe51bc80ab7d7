import { mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { EngineAccess } from "@/lib/agent/sdk/engine-client";
import { jsonOf } from "@/lib/agent/sdk/json";
import { randomBytes, toHex } from "@/lib/core/base/bytes";
import { messageOf, systemCode } from "@/lib/core/base/errors";
import { createPrivateFile } from "@/lib/core/system/private-files";
import { fingerprint, journalFolder } from "./folders";
import { itemsIn, type JournalItem } from "./items";

const MIB = 1024 * 1024;
/** Each kind has its own room, so that results cannot crowd out what lets work go on. */
const ROOM = {
  ungoverned: { items: 50_000, bytes: 256 * MIB },
  result: { items: 1000, bytes: 64 * MIB },
};

/** `takeBack` is for an item that has turned out to be untrue. */
export type Keeping = { isKept: true; takeBack(): void } | { isKept: false; why: string };

let lastTime = 0;

type Write = (path: string, text: string) => void;

export async function keep(access: EngineAccess, item: JournalItem): Promise<Keeping> {
  let writing: Promise<void> | undefined;
  const keeping = keepWith(access, item, (path, text) => {
    writing = createPrivateFile(path, text);
  });
  try {
    await writing;
    return keeping;
  } catch (error) {
    return unwritable(journalFolder(access), error);
  }
}

/** It waits for no flush, so the item outlasts its process, but perhaps not a power cut. */
export function keepAtOnce(access: EngineAccess, item: JournalItem): Keeping {
  return keepWith(access, item, (path, text) => {
    writeFileSync(`${path}.draft`, text, { mode: 0o600, flag: "wx" });
    renameSync(`${path}.draft`, path);
  });
}

function keepWith(access: EngineAccess, item: JournalItem, write: Write): Keeping {
  let journal = "";
  try {
    journal = journalFolder(access);
    const text = jsonOf(item.kind === "result" ? item.report : item.record);
    const bytes = Buffer.byteLength(text);
    const others = [...itemsIn(journal, "waiting"), ...itemsIn(journal, "refused")].filter(
      ({ kind }) => kind === item.kind,
    );
    const room = ROOM[item.kind];
    const total = others.reduce((sum, other) => sum + other.bytes, bytes);
    if (others.length >= room.items || total > room.bytes) {
      const limit = `${room.items} records or ${room.bytes / MIB} MiB`;
      return { isKept: false, why: `The journal ${journal} is full, at ${limit}.` };
    }
    // Items of one millisecond keep their order.
    lastTime = Math.max(Date.now(), lastTime + 1);
    const id = `${lastTime}-${toHex(randomBytes(6))}`;
    const name = [id, fingerprint(access.token), bytes, item.kind, "json"].join(".");
    const path = join(journal, "waiting", name);
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    write(path, text);
    return { isKept: true, takeBack: () => rmSync(path, { force: true }) };
  } catch (error) {
    return unwritable(journal, error);
  }
}

function unwritable(journal: string, error: unknown): Keeping {
  const cause = systemCode(error) ?? messageOf(error);
  return { isKept: false, why: `The journal ${journal} cannot be written to (${cause}).` };
}
