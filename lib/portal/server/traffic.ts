import { once } from "node:events";
import type { Server, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { Overload } from "@/lib/core/base/errors";
import { GateShares } from "@/lib/portal/db/gate-shares";
import type { RequestContext } from "@/lib/portal/http/request-context";

/** A page costs far more memory than a gate's request does. */
const MOST_PAGES = 500;
const MOST_PIPELINED = 32;
/** The places beyond this share are kept for people, probes and quiet gates. */
const NOISY_SHARE = 0.9;

/** Counts the requests under way, so that a flood is refused and a stop can wait for them. */
export class Traffic {
  readonly #underWay = new Set<RequestContext>();
  readonly #pages = new Set<RequestContext>();
  readonly #gateIds = new Map<RequestContext, string>();
  readonly #shares: GateShares;
  readonly #pipelined = new WeakMap<Socket, number>();
  #phase: "serving" | "leaving" | "draining" = "serving";

  constructor(
    private readonly server: Server,
    private readonly mostRequests: number,
  ) {
    // Twice as many, so that there is a connection on which to say 503.
    server.maxConnections = 2 * mostRequests;
    this.#shares = new GateShares(mostRequests);
  }

  get underWay(): number {
    return this.#underWay.size;
  }

  /**
   * A pipelined reply is never told that its connection closed, so it would keep its place for
   * ever. It begins when those before it have ended.
   */
  inTurn(response: ServerResponse, begin: () => void): void {
    const { socket } = response.req;
    const count = (change: number): number =>
      this.#pipelined.set(socket, (this.#pipelined.get(socket) ?? 0) + change).get(socket) ?? 0;
    if (count(1) > MOST_PIPELINED) return void socket.destroy();
    response.once("socket", () => {
      count(-1);
      setImmediate(begin);
    });
  }

  /** Returns why the request cannot be served now, or null. Either way `leave` must follow. */
  enter(context: RequestContext, isPage: boolean): Overload | null {
    if (this.#phase !== "serving") context.makeLast();
    if (this.#phase === "draining") context.interrupt();
    if (this.#underWay.size >= this.mostRequests) {
      return new Overload(
        "requests",
        "unavailable",
        `This server has ${this.mostRequests} requests under way. Try again.`,
      );
    }
    if (isPage && this.#pages.size >= MOST_PAGES) {
      return new Overload(
        "pages",
        "unavailable",
        `This server has ${MOST_PAGES} requests for pages under way. Try again.`,
      );
    }
    this.#underWay.add(context);
    if (isPage) this.#pages.add(context);
    return null;
  }

  /**
   * Once its gate is known, and before its body is read, a request counts against that gate's
   * share.
   */
  claim(context: RequestContext, gateId: string): void {
    if (this.#underWay.size > this.mostRequests * NOISY_SHARE && !this.#shares.isQuiet(gateId)) {
      throw new Overload(
        "requests",
        "unavailable",
        "This server is nearly full, and this gate has its share of the requests under way. Try again.",
      );
    }
    this.#gateIds.set(context, gateId);
    this.#shares.add(gateId, 1);
  }

  leave(context: RequestContext): void {
    const gateId = this.#gateIds.get(context);
    if (gateId !== undefined) this.#shares.add(gateId, -1);
    this.#gateIds.delete(context);
    this.#underWay.delete(context);
    this.#pages.delete(context);
  }

  /** Everything is still served, but `/readyz` fails and no connection is kept alive. */
  announceStop(): void {
    this.#phase = "leaving";
    for (const context of this.#underWay) context.makeLast();
  }

  /**
   * Takes no more connections and ends every wait. Returns how many requests had not finished in
   * time, and were cut off.
   */
  async drain(seconds: number): Promise<number> {
    const { server } = this;
    this.announceStop();
    this.#phase = "draining";
    const isClosed = once(server.close(), "close");
    for (const context of this.#underWay) context.interrupt();
    await new Promise<void>((resolve) => {
      const endsAt = performance.now() + seconds * 1000;
      // Looking now and then costs requests nothing while the server runs.
      const look = setInterval(() => {
        if (this.#underWay.size > 0 && performance.now() < endsAt) return;
        clearInterval(look);
        resolve();
      }, 10);
    });
    const cutOff = this.#underWay.size;
    server.closeAllConnections();
    // An upgraded connection, which only development has, is not among those.
    await Promise.race([isClosed, once(AbortSignal.timeout(100), "abort")]);
    return cutOff;
  }
}
