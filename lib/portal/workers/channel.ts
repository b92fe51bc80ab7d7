import type { MessagePort, Worker } from "node:worker_threads";
import { pack, type Packed, type PackedError, packError, unpack, unpackError } from "./messages";

/** What one thread does when the other asks, by name. */
export type Services = Record<string, (...args: never[]) => unknown>;

/** Asks the other thread for one of its services. */
export type Ask<Theirs extends Services> = <Name extends keyof Theirs & string>(
  name: Name,
  ...args: Parameters<Theirs[Name]>
) => Promise<Awaited<ReturnType<Theirs[Name]>>>;

type Question = { id: number; name: string; args: Packed };
type Answer = { id: number; result: Packed } | { id: number; error: PackedError };

/** Function calls, in both directions, between two threads. */
export class Channel {
  services: Services = {};
  readonly #waiting = new Map<number, { resolve(result: unknown): void; reject(e: Error): void }>();
  #lastId = 0;

  constructor(private readonly port: MessagePort | Worker) {
    port.on("message", (message: Question | Answer) =>
      "name" in message ? void this.#answer(message) : this.#take(message),
    );
  }

  readonly ask = (name: string, ...args: unknown[]): Promise<unknown> =>
    new Promise((resolve, reject) => {
      this.#lastId += 1;
      this.port.postMessage({ id: this.#lastId, name, args: pack(args) } satisfies Question);
      this.#waiting.set(this.#lastId, { resolve, reject });
    });

  /** Fails every question that is still open, since the other thread has gone. */
  giveUp(error: Error): void {
    for (const { reject } of this.#waiting.values()) reject(error);
    this.#waiting.clear();
  }

  async #answer({ id, name, args }: Question): Promise<void> {
    try {
      const service = this.services[name];
      if (!service) throw new Error(`The other thread has nothing named ${name}.`);
      const result = pack(await service(...(unpack(args) as never[])));
      this.port.postMessage({ id, result } satisfies Answer);
    } catch (error) {
      this.port.postMessage({ id, error: packError(error) } satisfies Answer);
    }
  }

  #take(answer: Answer): void {
    const asker = this.#waiting.get(answer.id);
    this.#waiting.delete(answer.id);
    if ("error" in answer) asker?.reject(unpackError(answer.error));
    else asker?.resolve(unpack(answer.result));
  }
}
