// It needs no browser, so that the benchmark's pages follow the log with this very code.
import type { Query, QueryClient } from "@tanstack/react-query";
import type { PortalStatus, StatusQuery } from "@/lib/core/protocol/log-api";
import { freshnessOf } from "./freshness";

export const WAIT_SECONDS = 10;
/** The pause after each status, in which a burst of changes becomes one. */
export const LIVE_PAUSE_MS = 250;
/** A page that shows routine decisions fetches them at once, and then no more often than this. */
export const CALM_MS = 5000;

type AskStatus = (query: Omit<StatusQuery, "after">, signal: AbortSignal) => Promise<PortalStatus>;

/** Waits for changes, and fetches again those of a page's reads that they touch. */
export class Follower {
  /** The page shows all that was logged up to this status. */
  #shown: PortalStatus | null = null;
  #calmUntil = 0;

  constructor(
    private readonly client: QueryClient,
    private readonly ask: AskStatus,
  ) {}

  /** The status, once there is news for this page or the wait is over. */
  async wait(signal: AbortSignal): Promise<PortalStatus> {
    const since = this.#shown?.changes.mark;
    if (this.#showsRoutine()) {
      const calmSeconds = Math.ceil(this.#calmUntil - performance.now()) / 1000;
      return calmSeconds > 0
        ? this.ask({ since, wait: calmSeconds }, signal)
        : this.ask({ since, wait: WAIT_SECONDS, routine: "true" }, signal);
    }
    // The person may go on to a page that does show them, which this wait would not serve.
    const outdated = new AbortController();
    const unsubscribe = this.client.getQueryCache().subscribe(({ type }) => {
      if (type === "observerAdded" && this.#showsRoutine()) outdated.abort();
    });
    try {
      const either = AbortSignal.any([signal, outdated.signal]);
      return await this.ask({ since, wait: WAIT_SECONDS }, either);
    } catch (error) {
      if (signal.aborted || !outdated.signal.aborted) throw error;
    } finally {
      unsubscribe();
    }
    return this.wait(signal);
  }

  async refresh(status: PortalStatus): Promise<void> {
    const { subjects } = status.changes;
    // A log that stops or starts taking entries has no entry to say so.
    const isAll =
      subjects.includes("settings") || status.problem?.code !== this.#shown?.problem?.code;
    const due = this.#reads().filter(({ queryKey, state }) => {
      const { follows, lastsMs } = freshnessOf(queryKey);
      return (
        isAll ||
        follows.some((subject) => subjects.includes(subject)) ||
        state.status === "error" ||
        (state.data !== undefined && Date.now() - state.dataUpdatedAt >= lastsMs)
      );
    });
    await Promise.all(due.map((read) => this.#fetchAgain(read)));
    if (this.#shown && subjects.includes("log") && this.#showsRoutine()) {
      this.#calmUntil = performance.now() + CALM_MS;
    }
    this.#shown = status;
  }

  async #fetchAgain(read: Query): Promise<void> {
    // A first fetch would be joined and not repeated, though it may have begun before the change.
    if (read.state.data === undefined) await read.promise?.catch(() => {});
    await this.client.invalidateQueries({ predicate: (one) => one === read });
  }

  /** One that no page shows now is fetched when it is next shown, and a static one by its page. */
  #reads(): Query[] {
    return this.client.getQueryCache().findAll({
      type: "active",
      predicate: ({ observers }) =>
        observers.every(({ options }) => options.staleTime !== "static"),
    });
  }

  #showsRoutine(): boolean {
    return this.#reads().some(({ queryKey }) => freshnessOf(queryKey).follows.includes("log"));
  }
}
