import { Overload } from "@/lib/core/base/errors";

/**
 * Work that can do several callers' items at once. It returns one result for each item, in order.
 */
export type SharedWork<Context, Item, Result> = (
  context: Context,
  items: Item[],
) => Promise<Result[]>;

/**
 * Runs `run` in a transaction. It calls `committing` once nothing but the COMMIT is left to fail.
 */
type Transact<Context> = (
  run: (context: Context) => Promise<void>,
  committing: () => void,
) => Promise<void>;

export interface Load {
  /** About how many entries' worth of work it is. */
  weight: number;
  /** The gate that asks. Lanes take turns, and people and timed work share one. */
  lane?: string;
}

interface Member<Context> {
  work: SharedWork<Context, unknown, unknown>;
  item: unknown;
  weight: number;
  since: number;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/**
 * Bounds how long one group holds the lock, and so how long a person's decision can wait behind it.
 */
const GROUP_WEIGHT = 1000;
const MAX_WAITING_WEIGHT = 200_000;
/** Clients give up after this long and ask again, so a longer queue would only feed itself. */
const LONGEST_WAIT_MS = 3000;

/** Runs all the work that is waiting in one transaction, and one transaction at a time. */
export class GroupQueue<Context> {
  readonly #lanes = new Map<string, Member<Context>[]>();
  #waitingWeight = 0;
  #draining: Promise<void> | null = null;

  constructor(private readonly transact: Transact<Context>) {}

  get waiting(): number {
    return [...this.#lanes.values()].reduce((count, members) => count + members.length, 0);
  }

  /** A lane with nothing waiting always has room. */
  requireRoom(lane: string): void {
    const oldest = this.#lanes.get(lane)?.[0];
    if (
      oldest &&
      (this.#waitingWeight > MAX_WAITING_WEIGHT ||
        performance.now() - oldest.since > LONGEST_WAIT_MS)
    ) {
      throw new Overload("writes", "unavailable", "The portal has too many writes waiting.");
    }
  }

  add<Item, Result>(
    work: SharedWork<Context, Item, Result>,
    item: Item,
    { weight, lane = "" }: Load,
  ): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.requireRoom(lane);
      const members = this.#lanes.get(lane) ?? [];
      members.push({
        work,
        item,
        weight,
        since: performance.now(),
        resolve,
        reject,
      } as Member<Context>);
      this.#lanes.set(lane, members);
      this.#waitingWeight += weight;
      this.#draining ??= this.#drain();
    });
  }

  async idle(): Promise<void> {
    await this.#draining;
  }

  async #drain(): Promise<void> {
    while (this.#lanes.size > 0) await this.#run(this.#fill([]), { takesLatecomers: true });
    this.#draining = null;
  }

  /** A lane that has been served goes to the back, and the loop meets it again there. */
  #fill(group: Member<Context>[]): Member<Context>[] {
    let weight = group.reduce((sum, member) => sum + member.weight, 0);
    for (const [lane, members] of this.#lanes) {
      const member = members[0] as Member<Context>;
      if (group.length > 0 && weight + member.weight > GROUP_WEIGHT) break;
      group.push(member);
      weight += member.weight;
      this.#waitingWeight -= member.weight;
      members.shift();
      this.#lanes.delete(lane);
      if (members.length > 0) this.#lanes.set(lane, members);
    }
    return group;
  }

  async #run(
    group: Member<Context>[],
    { takesLatecomers } = { takesLatecomers: false },
  ): Promise<void> {
    const results = new Map<Member<Context>, unknown>();
    let mayRetry = false;
    const run = async (context: Context): Promise<void> => {
      mayRetry = true;
      // Those who came while the lock was being taken save a transaction by joining this one.
      if (takesLatecomers) this.#fill(group);
      for (const work of new Set(group.map((member) => member.work))) {
        const alike = group.filter((member) => member.work === work);
        const outcomes = await work(
          context,
          alike.map((member) => member.item),
        );
        alike.forEach((member, position) => results.set(member, outcomes[position]));
      }
    };
    try {
      await this.transact(run, () => {
        mayRetry = false;
      });
      for (const member of group) member.resolve(results.get(member));
    } catch (error) {
      // A failure at COMMIT may have committed after all, so only a failure of the work itself is
      // tried again.
      if (!mayRetry || group.length === 1) return group.forEach((member) => member.reject(error));
      // Halving leaves the bad member alone in a few steps.
      const half = Math.ceil(group.length / 2);
      await this.#run(group.slice(0, half));
      await this.#run(group.slice(half));
    }
  }
}
