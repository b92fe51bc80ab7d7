import { Refusal } from "@/lib/core/base/errors";
import type { Portal } from "@/lib/portal/log/log";

/** A credential's use is recorded at most once a minute, which needs it to be read now and then. */
const REMEMBERED_MS = 30_000;
const MOST_REMEMBERED = 10_000;

interface Known<Caller> {
  caller: Caller;
  until: number;
  /**
   * Their count before it was looked up. An ended token must not go on using its gate's allowance.
   */
  revocations: number;
}

/**
 * Saves a query for each write. It is only for work whose commit checks the credential again, under
 * the log's lock.
 */
export class KnownCallers<Caller> {
  readonly #byPortal = new WeakMap<Portal, Map<string, Known<Caller>>>();

  constructor(private readonly authenticate: (portal: Portal, token: string) => Promise<Caller>) {}

  async as<Result>(
    portal: Portal,
    token: string,
    work: (caller: Caller) => Promise<Result>,
  ): Promise<Result> {
    const known = this.#byPortal.get(portal) ?? new Map<string, Known<Caller>>();
    let found = known.get(token);
    const { revocations } = portal.wakeups;
    if (found?.revocations !== revocations || found.until < performance.now()) {
      found = {
        caller: await this.authenticate(portal, token),
        until: performance.now() + REMEMBERED_MS,
        revocations,
      };
      if (known.size >= MOST_REMEMBERED) known.clear();
      this.#byPortal.set(portal, known.set(token, found));
    }
    try {
      return await work(found.caller);
    } catch (error) {
      if (!(error instanceof Refusal) || error.retryAfterSeconds) throw error;
      // The true cause may be that the credential has ended.
      known.delete(token);
      await this.authenticate(portal, token);
      throw error;
    }
  }
}
