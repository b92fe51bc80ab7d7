import { formatTime } from "@/lib/core/base/time";
import type { PortalStatus } from "@/lib/core/protocol/log-api";
import { onlyOwn, type Person } from "@/lib/core/protocol/permissions";
import { type Subject, subjects } from "@/lib/core/protocol/subjects";
import type { Platform } from "@/lib/portal/db/platform";
import { repeat, type Stop } from "@/lib/portal/db/repeat";
import type { Wait, Wakeups } from "@/lib/portal/db/wakeups";
import { type Place, readNewest, readNews } from "./read-news";

/** However fast the log grows, a server reads its news no more often than this. */
const PAUSE_MS = 200;
/** A member who may read only their own hears of the others only where an entry is theirs. */
const SHARED: Subject[] = ["log", "settings"];

type Changed = PortalStatus["changes"];

const ofServer = new WeakMap<Wakeups, Changes>();

export function changesOf(platform: Platform): Changes {
  const changes = ofServer.get(platform.wakeups) ?? new Changes(platform);
  ofServer.set(platform.wakeups, changes);
  return changes;
}

/**
 * Knows when each subject last changed. It reads that from the log, once for all who wait, so it
 * does not matter which server wrote an entry or gave out a mark. A mark is an entry's time, which
 * always rises and does not give away the log's size.
 */
class Changes {
  #newest: Place = { index: -1, time: formatTime(0n) };
  /** Nothing is known of what changed before this mark. Null until the first look. */
  #knownFrom: string | null = null;
  /** By subject, and by subject and member. */
  readonly #changedAt = new Map<string, string>();
  #turn: Promise<unknown> = Promise.resolve();
  #waiting = 0;
  #stopWatching: Stop | null = null;

  constructor(private readonly platform: Platform) {}

  /** What changed after `since`, as soon as that is more than routine, or the wait is over. */
  async after(
    since: string | undefined,
    person: Person,
    { wantsRoutine, ...wait }: Wait & { wantsRoutine: boolean },
  ): Promise<Changed> {
    const look = async (): Promise<Changed> => ({
      mark: this.#newest.time,
      subjects: this.#subjectsAfter(since, onlyOwn(person)),
    });
    const isNews = (changed: Changed): boolean =>
      changed.subjects.some((subject) => wantsRoutine || subject !== "log");
    // One who will wait can leave the reading to the watch, unless another server is ahead of it.
    const isWatched = this.#stopWatching && wait.seconds > 0 && since && since <= this.#newest.time;
    if (!isWatched) await this.#catchUp();
    const changed = await look();
    if (isNews(changed) || wait.seconds === 0) return changed;

    this.#waiting += 1;
    this.#stopWatching ??= this.#watch();
    try {
      const topic = wantsRoutine ? "news:any" : "news:notable";
      return await this.platform.wakeups.until(topic, wait, look, isNews);
    } finally {
      this.#waiting -= 1;
      if (this.#waiting === 0) {
        const stop = this.#stopWatching;
        this.#stopWatching = null;
        await stop?.();
      }
    }
  }

  #subjectsAfter(since: string | undefined, member: string | undefined): Subject[] {
    // A mark from beyond the log's end is from a history that a restore has taken away.
    if (!since || !this.#knownFrom || since < this.#knownFrom || since > this.#newest.time) {
      return [...subjects];
    }
    return subjects.filter((subject) => {
      const key = member && !SHARED.includes(subject) ? `${subject} ${member}` : subject;
      return (this.#changedAt.get(key) ?? "") > since;
    });
  }

  #watch(): Stop {
    const { logger, wakeups } = this.platform;
    return repeat("Following the log for open pages", PAUSE_MS, logger, (signal) =>
      wakeups.until(
        "log",
        { seconds: 60, signal, isInternal: true },
        () => this.#catchUp(),
        (hasMoved) => hasMoved,
      ),
    );
  }

  /** One at a time, so that no entry is passed over. Says whether the log had moved. */
  #catchUp(): Promise<boolean> {
    const done = this.#turn.then(() => this.#readOn());
    this.#turn = done.catch(() => {});
    return done;
  }

  async #readOn(): Promise<boolean> {
    const { platform } = this;
    const before = this.#newest;
    const newest = (await readNewest(platform)) ?? before;
    if (this.#knownFrom && newest.time === before.time) return false;
    const continues = this.#knownFrom && newest.index > before.index && newest.time > before.time;
    const news = continues ? await readNews(platform, before.index, newest.index) : null;

    this.#newest = newest;
    if (news === null) {
      this.#knownFrom = newest.time;
      this.#changedAt.clear();
    }
    this.#changedAt.set("log", newest.time);
    for (const { subject, members, time } of news ?? []) {
      this.#changedAt.set(subject, time);
      for (const member of members) this.#changedAt.set(`${subject} ${member}`, time);
    }
    platform.wakeups.wake("news:any");
    if (news?.length !== 0) platform.wakeups.wake("news:notable");
    return true;
  }
}
