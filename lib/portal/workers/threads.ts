// The worker threads of this process. Each runs one job at a time, so that a job can be ended by
// ending its thread, and a thread's death fails no other job.
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { Refusal, systemCode } from "@/lib/core/base/errors";
import { projectRoot } from "@/lib/portal/config/project-root";
import { Channel, type Services } from "./channel";

/** Jobs wait only behind others of their own lane. */
export type Lane = "gates" | "people" | "checks" | "exports";

/** What a worker can be asked for. `server/worker-thread.ts` imports each file that adds to it. */
export const JOBS: Services = {};

const THREADS_A_LANE = 2;
export const IDLE_MS = 30_000;

const idle: Thread[] = [];
const lanes = new Map<Lane, { running: number; waiting: (() => void)[] }>();

class Thread {
  readonly #worker = new Worker(join(projectRoot(), "dist/worker-thread.js"), {
    execArgv: [],
    resourceLimits: { maxYoungGenerationSizeMb: 16 },
  });
  readonly #channel = new Channel(this.#worker);
  #isEnded = false;
  #timer: NodeJS.Timeout | undefined;

  constructor() {
    let cause: string | undefined;
    this.#worker.on("error", (error) => {
      // Its message could quote a command.
      cause = systemCode(error) ?? error.name;
    });
    this.#worker.once("exit", () => {
      const refusal = lostThread(cause);
      if (!this.#isEnded) console.error(refusal.message);
      this.#retire();
      this.#channel.giveUp(refusal);
    });
  }

  async run(job: string, args: unknown[], { services = {}, signal }: Options): Promise<unknown> {
    const end = (): void => this.#end();
    clearTimeout(this.#timer);
    this.#worker.ref();
    this.#channel.services = services;
    signal?.addEventListener("abort", end);
    try {
      return await this.#channel.ask(job, ...args);
    } catch (error) {
      signal?.throwIfAborted();
      throw error;
    } finally {
      signal?.removeEventListener("abort", end);
      this.#channel.services = {};
      if (!this.#isEnded) this.#rest();
    }
  }

  #rest(): void {
    this.#worker.unref();
    this.#timer = setTimeout(() => this.#end(), IDLE_MS).unref();
    idle.push(this);
  }

  #end(): void {
    this.#retire();
    void this.#worker.terminate();
  }

  #retire(): void {
    this.#isEnded = true;
    if (idle.includes(this)) idle.splice(idle.indexOf(this), 1);
  }
}

interface Options {
  /** What the job may ask of this thread. */
  services?: Services;
  /** Ends the job wherever it is. */
  signal?: AbortSignal;
}

export async function runInThread(
  lane: Lane,
  job: string,
  args: unknown[],
  options: Options = {},
): Promise<unknown> {
  const leave = await enter(lane, options.signal);
  try {
    options.signal?.throwIfAborted();
    return await (idle.pop() ?? new Thread()).run(job, args, options);
  } finally {
    leave();
  }
}

/** Waits for a place in the lane, first come first served. Returns what gives it back. */
async function enter(name: Lane, signal?: AbortSignal): Promise<() => void> {
  signal?.throwIfAborted();
  const lane = lanes.get(name) ?? { running: 0, waiting: [] };
  lanes.set(name, lane);
  if (lane.running < THREADS_A_LANE) lane.running += 1;
  else await inTurn(lane.waiting, signal);
  return () => {
    const next = lane.waiting.shift();
    if (next) next();
    else lane.running -= 1;
  };
}

function inTurn(waiting: (() => void)[], signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const leave = (): void => {
      waiting.splice(waiting.indexOf(begin), 1);
      reject(signal?.reason);
    };
    const begin = (): void => {
      signal?.removeEventListener("abort", leave);
      resolve();
    };
    waiting.push(begin);
    signal?.addEventListener("abort", leave, { once: true });
  });
}

function lostThread(cause = "no error"): Refusal {
  const what =
    cause === "ERR_WORKER_OUT_OF_MEMORY" ? "ran out of memory" : `ended early (${cause})`;
  return new Refusal("internal", `A worker thread of the portal ${what}, so its job was not done.`);
}
