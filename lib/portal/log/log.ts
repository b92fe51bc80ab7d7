import { Refusal } from "@/lib/core/base/errors";
import { type Micros, SECOND } from "@/lib/core/base/time";
import { rootOf } from "@/lib/core/crypto/merkle-tree";
import type { NoteSigner } from "@/lib/core/crypto/signed-note";
import { limits } from "@/lib/core/protocol/limits";
import { DATABASE_CLOCK, now } from "@/lib/portal/db/clock";
import { isDatabaseFault } from "@/lib/portal/db/database";
import type { Direct } from "@/lib/portal/db/direct";
import type { Platform, Reader } from "@/lib/portal/db/platform";
import { writeTransaction } from "@/lib/portal/db/write-transaction";
import { Prisma, type PrismaClient } from "@/prisma/generated/client";
import { CLOCK_TOLERANCE, Commit, type Tip } from "./commit";
import { GroupQueue, type Load, type SharedWork } from "./group-queue";
import type { HeadNote, NotedHead } from "./head-note";
import type { Keyring } from "./keyring";
import { Memory } from "./memory";
import { extendsHead, readCheckpoint, type SignedHead } from "./prove";
import type { ProvedSettings } from "./proved-settings";
import { tryWrite } from "./try-write";
import { HistoryBreak, isRestoredSince, UnacknowledgedRestore, verifiedTip } from "./verify-head";
import { writeEntries } from "./write-entries";

export interface Portal extends Platform {
  log: Log;
}

/**
 * Work refuses by throwing a `Refusal`. What it wrote is undone, its caller gets the refusal, and
 * the rest of its group commits. Work for several callers or holds runs each part in
 * `commit.attempt`, so that one part's refusal is that part's result.
 *
 * Any other error rolls the group back, which is halved until the work at fault fails alone. Work
 * may therefore run twice, so it changes nothing but the database. It never commits, calls out or
 * hashes a password.
 */
type Work<Result> = (commit: Commit) => Promise<Result>;

/**
 * The one way to write. Work runs under the lock on the log's head, so nothing that it checks can
 * change before it commits.
 */
export class Log {
  readonly #queue = new GroupQueue<Commit>((work, committing) =>
    this.#transact(work, { committing }),
  );
  /** The last head that this server wrote or verified. */
  #known: { checkpoint: string; tip: Tip; signer: NoteSigner } | null = null;
  readonly #memory = new Memory();
  #turn: Promise<unknown> = Promise.resolve();
  #mayBeRestored = false;
  /** From when the database fails a commit, until it takes a write again. */
  #hasWriteFailed = false;
  #trial: Promise<Refusal | null> | null = null;
  #clockGap: { seconds: number; until: Micros } | null = null;
  onAppended: ((entries: number, seconds: number) => void) | null = null;
  /** Runs ahead of all other work in the first commit after the clock was set back. It appends. */
  onClockSetBack: ((commit: Commit, before: Micros) => Promise<void>) | null = null;
  /** Runs after all other work in every commit, to append what follows from that work's entries. */
  afterWork: ((commit: Commit) => Promise<void>) | null = null;

  constructor(
    private readonly platform: Platform & { loggedSettings: ProvedSettings },
    private readonly client: PrismaClient,
    readonly keyring: Keyring,
    private readonly note: HeadNote,
  ) {}

  get waiting(): number {
    return this.#queue.waiting;
  }

  /** From when this server sees signs of a restore, until `problem` finds nothing wrong. */
  get mayBeRestored(): boolean {
    return this.#mayBeRestored;
  }

  /** How far the log's time was ahead of the database's clock when `problem` last looked. */
  get clockGap(): { seconds: number; until: Micros } | null {
    return this.#clockGap;
  }

  /**
   * Refuses as a commit in this lane would, before a body has been read and checked for nothing.
   */
  requireRoom(lane: string): void {
    this.#queue.requireRoom(lane);
  }

  /** `weight` is about how many entries the work appends, and `lane` is the gate that asks. */
  commit<Result>(work: Work<Result>, weight: number = 1, lane?: string): Promise<Result> {
    const alone = async (commit: Commit): Promise<(Result | Refusal)[]> => [
      await commit.undoIfRefused(() => work(commit)),
    ];
    return this.commitTogether(alone, null, { weight, lane });
  }

  /** Callers that are waiting with the same `work` share one run of it. */
  async commitTogether<Item, Result>(
    work: SharedWork<Commit, Item, Result | Refusal>,
    item: Item,
    load: Load,
  ): Promise<Result> {
    const outcome = await this.#queue.add(work, item, load);
    if (outcome instanceof Refusal) throw outcome;
    return outcome;
  }

  /**
   * Appends to a sound head even if it does not continue this server's note, which is then given as
   * `abandoned`. `work` must log that.
   */
  async commitOverBreak<Result>(
    work: (commit: Commit, abandoned: NotedHead | null) => Promise<Result>,
  ): Promise<Result> {
    let result: Result | undefined;
    await this.#transact(
      async (commit, abandoned) => {
        result = await work(commit, abandoned);
      },
      { acceptsBreak: true },
    );
    return result as Result;
  }

  /** Why nothing can be appended now, or null. */
  async problem(): Promise<Refusal | null> {
    try {
      const known = this.#known;
      const [row] = await this.platform.db.$queryRaw<HeadRow[]>`
        SELECT checkpoint, is_restored, ${DATABASE_CLOCK} AS clock FROM log_head
          WHERE org_id = ${this.platform.orgId}`;
      if (row?.is_restored) this.#mayBeRestored = true;
      const isKnown = row && known && !row.is_restored && row.checkpoint === known.checkpoint;
      const refusal = this.#hasWriteFailed ? await this.#tryWriting() : null;
      if (refusal) return refusal;
      if (isKnown && !isSetBack(known.tip, row.clock)) {
        checkClock(row.clock);
        this.#noteGap(known.tip.lastTime, row.clock);
      } else {
        await this.commit(async (commit) => this.#noteGap(commit.tip.lastTime, commit.time));
      }
      this.#mayBeRestored = false;
      return null;
    } catch (error) {
      if (
        error instanceof Refusal &&
        (error.code === "log_unverified" || error.code === "clock_skew")
      ) {
        return error;
      }
      throw error;
    }
  }

  /** Why gates and reviewers are refused now: a `problem`, or settings that cannot be proved. */
  async stoppage(): Promise<Refusal | null> {
    const problem = await this.problem();
    if (problem) return problem;
    try {
      await this.platform.loggedSettings.read(this.platform);
      return null;
    } catch (error) {
      if (error instanceof Refusal) return error;
      throw error;
    }
  }

  async head(reader: Reader = this.platform): Promise<SignedHead & { signer: NoteSigner }> {
    return this.keyring.verifiedHead(await readCheckpoint(reader));
  }

  /**
   * Reads that see one moment, so that a row and its entries never differ merely because a commit
   * fell between them.
   */
  snapshot<Result>(read: (reader: Reader) => Promise<Result>): Promise<Result> {
    const { orgId, keys } = this.platform;
    const loggedSettings = this.platform.loggedSettings.copy();
    return this.client.$transaction((db) => read({ db, orgId, keys, loggedSettings }), {
      isolationLevel: "RepeatableRead",
    });
  }

  async close(): Promise<void> {
    await this.#queue.idle();
    await this.note.saved();
  }

  /** Callers share a trial, so that no flood of health checks becomes a flood of writes. */
  #tryWriting(): Promise<Refusal | null> {
    const attempt = async (): Promise<Refusal | null> => {
      try {
        await this.#transact(tryWrite, {});
        this.#hasWriteFailed = false;
        return null;
      } catch (error) {
        if (!isDatabaseFault(error)) throw error;
        return new Refusal("unavailable", "The database refuses writes. Its disk may be full.", 1);
      }
    };
    this.#trial ??= attempt().finally(() => {
      this.#trial = null;
    });
    return this.#trial;
  }

  /** One at a time, so that what is known and noted always follows the order of the commits. */
  #transact(
    work: (commit: Commit, abandoned: NotedHead | null) => Promise<void>,
    { acceptsBreak = false, committing }: { acceptsBreak?: boolean; committing?(): void },
  ): Promise<void> {
    const done = this.#turn.then(async () => {
      const startedAt = performance.now();
      const { commit, checkpoint } = await writeTransaction(this.client, async (db, direct) => {
        const platform = { ...this.platform, db };
        const locked = await lockHead(direct, platform.orgId);
        const { tip, signer, abandoned } = await this.#tipAt(
          platform,
          locked.checkpoint,
          acceptsBreak || locked.is_restored,
        );
        if (locked.is_restored && !acceptsBreak) {
          throw new UnacknowledgedRestore(tip.frontier.size, abandoned);
        }
        const commit = new Commit(
          platform,
          direct,
          this.#memory,
          locked.checkpoint,
          tip,
          locked.clock,
          signer,
        );
        // Accepting a break ends every live hold anyway, and must be the first entry after it.
        if (!acceptsBreak && isSetBack(tip, locked.clock)) {
          await this.onClockSetBack?.(commit, tip.lastClock);
        }
        await work(commit, abandoned ?? null);
        await this.afterWork?.(commit);
        const checkpoint = commit.rows.length > 0 ? await this.#write(commit) : locked.checkpoint;
        await direct.flush();
        committing?.();
        return { commit, checkpoint };
      });
      this.#remember(checkpoint, commit);
      if (commit.rows.length === 0) return;
      this.#hasWriteFailed = false;
      this.onAppended?.(commit.rows.length, (performance.now() - startedAt) / 1000);
      for (const topic of commit.topics) this.platform.wakeups.wake(topic);
    });
    this.#turn = done.catch((error: unknown) => {
      this.#memory.clear();
      if (isDatabaseFault(error)) this.#hasWriteFailed = true;
      if (error instanceof HistoryBreak) this.#mayBeRestored = true;
    });
    return done;
  }

  async #write(commit: Commit): Promise<string> {
    try {
      const checkpoint = await writeEntries(commit);
      await commit.direct.flush();
      return checkpoint;
    } catch (error) {
      // Someone may have put a row in the next entry's place. Verifying the head afresh names that
      // cause.
      this.#known = null;
      throw error;
    }
  }

  /** Signing over a head that does not verify would launder an edit to the database. */
  async #tipAt(
    reader: Reader,
    checkpoint: string,
    acceptsBreak: boolean,
  ): Promise<{ tip: Tip; signer: NoteSigner; abandoned?: NotedHead }> {
    if (checkpoint === this.#known?.checkpoint) return this.#known;
    this.#memory.current.clear();
    const head = await this.keyring.verifiedHead(checkpoint);
    const { signer } = head;
    const tip = await verifiedTip(reader, head);
    const noted = this.note.head;
    // A key is retired because someone else may have it, so what it signs afterwards is never taken
    // on trust.
    const isByRetiredKey = noted !== null && this.keyring.isSignedAfter(noted.checkpoint, signer);
    if (noted && !isByRetiredKey && (await extendsHead(reader, noted, head))) {
      return { tip, signer };
    }
    this.#memory.clear();
    if (!noted || (!isByRetiredKey && (await isRestoredSince(reader, head, noted)))) {
      return { tip, signer };
    }
    if (!acceptsBreak) throw HistoryBreak.between(noted, head);
    // Gates keep cursors from the abandoned history, so time must not run back.
    return {
      tip: { ...tip, lastTime: noted.time > tip.lastTime ? noted.time : tip.lastTime },
      signer,
      abandoned: noted,
    };
  }

  #noteGap(until: Micros, clock: Micros): void {
    const gap = until - clock;
    this.#clockGap = gap > CLOCK_TOLERANCE ? { seconds: Number(gap / SECOND), until } : null;
  }

  #remember(checkpoint: string, commit: Commit): void {
    if (checkpoint === this.#known?.checkpoint) return;
    const { tip, signer } = commit;
    const head = { checkpoint, size: tip.frontier.size, root: rootOf(tip.frontier.hashes) };
    this.#known = { checkpoint, tip, signer };
    this.note.set({ ...head, time: tip.lastTime });
    this.platform.loggedSettings.follow(commit, head);
  }
}

interface HeadRow {
  checkpoint: string;
  is_restored: boolean;
  clock: Micros;
}

/** The clock is read after the lock is won, however long that took. */
async function lockHead(direct: Direct, orgId: string): Promise<HeadRow> {
  const [row] = await direct.query<HeadRow>(Prisma.sql`
    WITH head AS MATERIALIZED (SELECT checkpoint, is_restored FROM log_head
      WHERE org_id = ${orgId} FOR UPDATE)
    SELECT checkpoint, is_restored, ${DATABASE_CLOCK} AS clock FROM head`);
  if (!row) throw new Refusal("log_unverified", "The log's head is missing from the database.");
  checkClock(row.clock);
  return row;
}

function isSetBack({ lastClock }: Tip, databaseClock: Micros): boolean {
  return lastClock - databaseClock > CLOCK_TOLERANCE;
}

/** Entry times never run back, so one jump ahead would pin every later time in the future. */
function checkClock(databaseClock: Micros): void {
  const ahead = (databaseClock - now()) / SECOND;
  if (ahead > limits.clockSkewSeconds) {
    throw new Refusal(
      "clock_skew",
      `The database's clock is ${ahead} seconds ahead of this server's.`,
    );
  }
}
