import { Overload } from "@/lib/core/base/errors";

const MIB = 1024 * 1024;
const ROOM = { all: 64 * MIB, eachGate: 16 * MIB, assured: MIB };
/** What a request takes up besides its body. */
const REQUEST_BYTES = 4096;

/**
 * Bounds the bodies that a server holds at once, before they are read, so that overload costs
 * neither memory nor parsing.
 */
export class Intake {
  readonly #byGate = new Map<string, number>();
  #all = 0;

  /** `work` calls `reserve` before it takes in more bytes, which refuses if there is no room. */
  async during<Result>(
    gateId: string,
    work: (reserve: (bytes: number) => void) => Promise<Result>,
  ): Promise<Result> {
    let reserved = 0;
    const reserve = (bytes: number): void => {
      const own = (this.#byGate.get(gateId) ?? 0) + bytes;
      if (own > ROOM.eachGate) {
        throw new Overload(
          "gate",
          "rate_limited",
          `This gate has ${ROOM.eachGate / MIB} MiB of requests waiting. Let those finish first.`,
        );
      }
      // A quiet gate is let in however many others are noisy.
      if (this.#all + bytes > ROOM.all && own > ROOM.assured) {
        throw new Overload("writes", "unavailable", "The portal has too many writes waiting.");
      }
      this.#add(gateId, bytes);
      reserved += bytes;
    };
    try {
      reserve(REQUEST_BYTES);
      return await work(reserve);
    } finally {
      this.#add(gateId, -reserved);
    }
  }

  #add(gateId: string, bytes: number): void {
    this.#all += bytes;
    this.#byGate.set(gateId, (this.#byGate.get(gateId) ?? 0) + bytes);
  }
}
