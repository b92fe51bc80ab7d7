import { toHex } from "@/lib/core/base/bytes";
import { Refusal } from "@/lib/core/base/errors";
import { formatTime, type Micros, SECOND } from "@/lib/core/base/time";
import { appendLeaf, type Frontier, leafHash } from "@/lib/core/crypto/merkle-tree";
import type { NoteSigner } from "@/lib/core/crypto/signed-note";
import type { Actor, EntryData, EntryType } from "@/lib/core/protocol/entries";
import type { Database } from "@/lib/portal/db/database";
import type { Direct } from "@/lib/portal/db/direct";
import type { Platform, Reader } from "@/lib/portal/db/platform";
import type { Topic } from "@/lib/portal/db/wakeups";
import { Prisma } from "@/prisma/generated/client";
import { entryLine } from "./entry-line";
import type { Memory } from "./memory";

/** The end of the log: all that the next entry depends on. */
export interface Tip {
  frontier: Frontier;
  lastHash: string;
  lastTime: Micros;
  /** What the clock read at the last entry. */
  lastClock: Micros;
}

/** Where and when an entry stands in the log. */
export interface Appended {
  index: bigint;
  /** For order and cursors. It is ahead of `clock` after the clock was set back. */
  time: Micros;
  /** For deadlines. */
  clock: Micros;
  hash: string;
}

interface EntryRow {
  index: number;
  line: string;
  /** In hex. */
  hashes: string;
  type: EntryType;
  hold: string | null;
}

/** A gap up to this between the log's time and the clock is neither recorded nor reported. */
export const CLOCK_TOLERANCE = SECOND;

/** Entries of these types change no setting, credential or entitlement. */
const ROUTINE = /^(action|decision|hold|task)\./;

/**
 * What a change is given while it holds the log's lock. Its rows and its entries commit together or
 * not at all.
 */
export class Commit {
  readonly rows: EntryRow[] = [];
  readonly topics = new Set<Topic>(["log"]);
  readonly tip: Tip;
  readonly orgId: string;
  /** The key that will sign this commit's head. Only a rotation sets it. */
  signer: NoteSigner;

  constructor(
    /**
     * For keys and settings. Its `db` is the transaction too, so that nothing can step outside it.
     */
    readonly platform: Platform,
    readonly direct: Direct,
    private readonly memory: Memory,
    /** The signed head that this commit continues. */
    readonly startingCheckpoint: string,
    tip: Tip,
    private readonly databaseClock: Micros,
    signer: NoteSigner,
  ) {
    this.signer = signer;
    this.orgId = platform.orgId;
    this.tip = copyOf(tip);
  }

  get db(): Database {
    return this.platform.db;
  }

  get keys(): Platform["keys"] {
    return this.platform.keys;
  }

  get loggedSettings(): Platform["loggedSettings"] {
    return this.platform.loggedSettings;
  }

  /** The true time, as the next entry will record it. Deadlines are set and judged by it. */
  get time(): Micros {
    const { entryTime, databaseClock } = this;
    return entryTime - databaseClock > CLOCK_TOLERANCE ? databaseClock : entryTime;
  }

  /** The next entry's `time`, which always rises. It is for order, and never for a deadline. */
  get entryTime(): Micros {
    return this.databaseClock > this.tip.lastTime ? this.databaseClock : this.tip.lastTime + 1n;
  }

  append<Type extends EntryType>(type: Type, actor: Actor, data: EntryData<Type>): Appended {
    const { tip, entryTime: time, time: clock } = this;
    const index = tip.frontier.size;
    const frame = { v: 1, index, prev: tip.lastHash, time: formatTime(time), type, actor, data };
    const entry = clock === time ? frame : { ...frame, clock: formatTime(clock) };
    const line = entryLine(entry);
    const leaf = leafHash(line);
    const hashes = appendLeaf(tip.frontier, leaf).map(toHex);
    this.rows.push({
      index,
      line,
      hashes: hashes.join(""),
      type,
      hold: "hold" in data ? data.hold : null,
    });
    if (!ROUTINE.test(type)) this.memory.current.clear();
    tip.lastHash = hashes[0] as string;
    tip.lastTime = time;
    tip.lastClock = clock;
    return { index: BigInt(index), time, clock, hash: tip.lastHash };
  }

  /**
   * Remembers rows, such as credentials, that only an entry that is not routine can change. They
   * are read again after each such entry. Settings have `readSetting`.
   */
  async cached<Value>(name: string, read: () => Promise<Value>): Promise<Value> {
    const { current } = this.memory;
    if (!current.has(name)) current.set(name, await read());
    return current.get(name) as Value;
  }

  /** A map for facts about the entries so far, which no later entry can change. */
  lasting<Value>(name: string): Map<string, Value> {
    const { lasting } = this.memory;
    if (!lasting.has(name)) lasting.set(name, new Map());
    return lasting.get(name) as Map<string, Value>;
  }

  /**
   * Runs one part of work that serves several callers or holds, and returns the refusal that it
   * throws. Nothing is undone, so `part` must refuse before it writes. A refusal that comes after an
   * entry fails the whole work.
   */
  async attempt<Result>(part: () => Promise<Result>): Promise<Result | Refusal> {
    const entries = this.rows.length;
    try {
      return await part();
    } catch (error) {
      if (error instanceof Refusal && this.rows.length === entries) return error;
      throw error;
    }
  }

  /** For `Log`. If `work` refuses, this undoes its rows and entries, and returns the refusal. */
  async undoIfRefused<Result>(work: () => Promise<Result>): Promise<Result | Refusal> {
    const before = { entries: this.rows.length, tip: copyOf(this.tip), signer: this.signer };
    let outcome: Result | Refusal;
    await this.direct.send(Prisma.sql`SAVEPOINT work`);
    try {
      outcome = await work();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      await this.direct.query(Prisma.sql`ROLLBACK TO SAVEPOINT work`);
      this.memory.current.clear();
      if (this.rows.length > before.entries) this.memory.lasting.clear();
      this.rows.length = before.entries;
      Object.assign(this.tip, before.tip);
      this.signer = before.signer;
      outcome = error;
    }
    await this.direct.send(Prisma.sql`RELEASE SAVEPOINT work`);
    return outcome;
  }

  /** Wakes those who wait on `topic`, once this has committed. */
  wake(topic: Topic): void {
    this.topics.add(topic);
  }
}

function copyOf(tip: Tip): Tip {
  return { ...tip, frontier: { size: tip.frontier.size, hashes: [...tip.frontier.hashes] } };
}

/** Runs a query, bypassing Prisma if `reader` is a commit. */
export function queryRows<Row extends object>(
  reader: Reader,
  statement: Prisma.Sql,
): Promise<Row[]> {
  return reader instanceof Commit
    ? reader.direct.query<Row>(statement)
    : reader.db.$queryRaw<Row[]>(statement);
}
