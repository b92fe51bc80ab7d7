// Long jobs that read the database, such as an export. They get a portal that cannot commit.
import { fromMillis, type Micros, SECOND } from "@/lib/core/base/time";
import type { Refusal } from "@/lib/core/base/errors";
import { createLogger } from "@/lib/portal/config/logger";
import { now, runClocksBehind } from "@/lib/portal/db/clock";
import type { Platform } from "@/lib/portal/db/platform";
import { adapterOf, CLIENT_OPTIONS } from "@/lib/portal/db/prisma-patch";
import { Wakeups } from "@/lib/portal/db/wakeups";
import type { HeadNote } from "@/lib/portal/log/head-note";
import { Keyring } from "@/lib/portal/log/keyring";
import { Log, type Portal } from "@/lib/portal/log/log";
import { ProvedSettings } from "@/lib/portal/log/proved-settings";
import { PrismaClient } from "@/prisma/generated/client";
import type { Ask, Channel } from "./channel";
import { borrowDatabase, type DatabaseServices, lendDatabase } from "./lend-database";
import { type PackedError, packError, unpackError } from "./messages";
import { JOBS, type Lane, runInThread } from "./threads";

type PortalServices = DatabaseServices & {
  problem(): Promise<PackedError | null>;
  progress(step: unknown): void | Promise<void>;
};

type Facts = Pick<Platform, "settings" | "url" | "orgId" | "keys"> & {
  origin: string;
  /** The server's clock, which the demo sets back, and when it was read. */
  clock: { time: Micros; readAt: bigint };
};

export interface Watcher<Step> {
  /** A job that awaits its progress waits for this. */
  onProgress(step: Step): void | Promise<void>;
  signal: AbortSignal;
}

/** Set on a worker thread. */
let borrowed: { ask: Ask<PortalServices>; client: () => PrismaClient };

export function borrowPortalsFrom(channel: Channel): void {
  const ask = channel.ask as Ask<PortalServices>;
  let client: PrismaClient | undefined;
  const connect = (): PrismaClient => {
    client ??= new PrismaClient({ adapter: borrowDatabase(ask), ...CLIENT_OPTIONS });
    return client;
  };
  borrowed = { ask, client: connect };
}

/** Makes `work` run on a worker thread. Its input, its steps and its result must be plain data. */
export function withPortal<Input, Step, Result>(
  lane: Lane,
  name: string,
  work: (
    portal: Portal,
    input: Input,
    onProgress: (step: Step) => Promise<void>,
  ) => Promise<Result>,
): (portal: Portal, input: Input, watcher: Watcher<Step>) => Promise<Result> {
  JOBS[name] = (facts: Facts, input: Input) =>
    work(borrowPortal(facts), input, (step) => borrowed.ask("progress", step));

  return async ({ db, log, settings, url, orgId, keys }, input, { onProgress, signal }) => {
    const database = lendDatabase(adapterOf(db));
    const services: PortalServices = {
      ...database.services,
      problem: () => log.problem().then((problem) => problem && packError(problem)),
      progress: (step) => onProgress(step as Step),
    };
    const clock = { time: now(), readAt: process.hrtime.bigint() };
    const facts: Facts = { settings, url, orgId, keys, origin: log.keyring.origin, clock };
    try {
      return (await runInThread(lane, name, [facts, input], { services, signal })) as Result;
    } finally {
      await database.takeBack();
    }
  };
}

function borrowPortal({ origin, clock, ...facts }: Facts): Portal {
  const serverTime = clock.time + (process.hrtime.bigint() - clock.readAt) / 1000n;
  const lag = fromMillis(Date.now()) - serverTime;
  // Less than that is only the time between reading two clocks.
  runClocksBehind(lag / SECOND === 0n ? 0n : lag);
  const keyring = new Keyring(origin, facts.settings, facts.keys.log);
  const platform = {
    ...facts,
    db: borrowed.client(),
    logger: createLogger(facts.settings.logLevel),
    wakeups: new Wakeups(0),
    loggedSettings: new ProvedSettings(keyring),
  };
  // Only a commit uses the note.
  const note = null as unknown as HeadNote;
  return { ...platform, log: new ReadOnlyLog(platform, platform.db, keyring, note) };
}

/** Only the main thread knows which heads this server has seen, so only it may sign the next. */
class ReadOnlyLog extends Log {
  override async problem(): Promise<Refusal | null> {
    const problem = await borrowed.ask("problem");
    return problem && (unpackError(problem) as Refusal);
  }

  override commitTogether(): never {
    throw new Error("A worker thread cannot commit. Have the job return what is to be logged.");
  }

  override commitOverBreak(): never {
    return this.commitTogether();
  }
}
