// An open page, less its rendering. It follows the log with the pages' own code.
import { setTimeout as delay } from "node:timers/promises";
import { QueryClient, QueryObserver } from "@tanstack/react-query";
import { Follower, LIVE_PAUSE_MS, WAIT_SECONDS } from "../../app/_data/follower";
import { freshnessOf } from "../../app/_data/freshness";
import { urlOfRead } from "./screens";
import { requireOk } from "./work";

/**
 * Resolves once it has loaded. Real pages were opened at different times, so `start` sets each of
 * its timers and ages to a random point of its cycle. A short turn then costs what a long one does.
 */
export async function openPage({ person, reads, holdId, onRequest }) {
  const closing = new AbortController();
  const client = new QueryClient({ defaultOptions: { queries: { retry: false } } });
  let failure = null;
  let firstWait = Math.ceil(Math.random() * WAIT_SECONDS * 1000) / 1000;

  async function get(route, url, signal) {
    onRequest(route);
    const reply = await person.get(url, { signal });
    if (reply.status !== 200) failure ??= reply;
    return reply.body;
  }

  const follower = new Follower(client, ({ since = "", wait, routine = "false" }, signal) => {
    const seconds = since ? Math.min(wait, firstWait) : wait;
    if (since) firstWait = Infinity;
    const query = new URLSearchParams({ ...(since && { since }), wait: seconds, routine });
    return get("/api/v1/status", `/api/v1/status?${query}`, signal);
  });
  await follower.refresh(await follower.wait(closing.signal));
  const shown = await Promise.all(
    reads.map(async (read) => {
      const [route, , everyMs] = read;
      const url = urlOfRead(read, holdId);
      const options = {
        queryKey: [route, url],
        queryFn: ({ signal }) => get(route, url, signal),
        refetchOnMount: false,
      };
      await client.fetchQuery(options);
      const observer = new QueryObserver(client, options);
      observer.subscribe(() => {});
      return { observer, queryKey: options.queryKey, everyMs };
    }),
  );

  async function follow({ signal }) {
    for (;;) {
      await follower.refresh(await follower.wait(signal));
      await delay(LIVE_PAUSE_MS, null, { signal });
    }
  }

  // The query library runs no timer outside a browser.
  async function poll({ observer, everyMs }, { signal }) {
    for (let ms = Math.random() * everyMs; ; ms = everyMs) {
      await delay(ms, null, { signal });
      await observer.refetch();
    }
  }

  /** Returns the way to close it, which throws if a request had failed. */
  return function start() {
    for (const { queryKey } of shown) {
      const beats = Math.ceil(freshnessOf(queryKey).lastsMs / (WAIT_SECONDS * 1000));
      const waited = (WAIT_SECONDS * (1 + Math.floor(Math.random() * beats)) - firstWait) * 1000;
      client.setQueryData(queryKey, (data) => data, { updatedAt: Date.now() - waited });
    }
    const polls = shown.filter(({ everyMs }) => everyMs).map((read) => poll(read, closing));
    const ended = Promise.allSettled([follow(closing), ...polls]);
    return async function close() {
      closing.abort();
      const errors = (await ended).filter(({ reason }) => reason.name !== "AbortError");
      for (const { observer } of shown) observer.destroy();
      client.clear();
      if (failure) requireOk(failure);
      if (errors.length > 0) throw errors[0].reason;
    };
  };
}
