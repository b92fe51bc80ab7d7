import { useEffect, useState } from "react";
import { useQueryClient } from "@tanstack/react-query";
import { setServerTime } from "@/components/ui/clock";
import type { PortalStatus } from "@/lib/core/protocol/log-api";
import { ApiError, get } from "./api";
import { Follower, LIVE_PAUSE_MS } from "./follower";
import { hasLostAccess } from "./lost-access";
import { allowLeaving } from "./send-write";
import { signInAgain } from "./sign-out";

export interface Connection {
  status: PortalStatus | null;
  /** Why the page may be out of date, or null while it is live. */
  outage: string | null;
}

const PAUSE_MS = { live: LIVE_PAUSE_MS, down: 2000, hidden: 10_000 };

/** Keeps one request open for the next change, and then fetches again the reads that it touches. */
export function useFollowLog(): Connection {
  const client = useQueryClient();
  const [connection, setConnection] = useState<Connection>({ status: null, outage: null });

  useEffect(() => {
    let following = new AbortController();
    let member: PortalStatus["member"] | null = null;

    async function follow(signal: AbortSignal): Promise<void> {
      let follower: Follower | null = null;
      while (!signal.aborted) {
        // A new one fetches everything, as is due after an outage or a time in the background.
        follower ??= new Follower(client, (query, signal) =>
          get("/api/v1/status", { query, signal }),
        );
        try {
          // A browser allows six connections to a host, so a tab in the background must not keep
          // one.
          const status = await (document.hidden
            ? get("/api/v1/status", { signal })
            : follower.wait(signal));
          // Only a reload drops all that the page holds: its reads, revealed secrets and history.
          if (member && hasLostAccess(member, status.member)) {
            allowLeaving();
            return location.reload();
          }
          member = status.member;
          setServerTime(status.time);
          if (!document.hidden) await follower.refresh(status);
          if (!signal.aborted) setConnection({ status, outage: null });
        } catch (error) {
          if (signal.aborted) return;
          if (error instanceof ApiError && error.status === 401) {
            allowLeaving();
            return signInAgain();
          }
          follower = null;
          setConnection(({ status }) => ({
            status,
            outage: error instanceof ApiError ? error.message : String(error),
          }));
        }
        await pause(follower !== null);
      }
    }

    function restart(): void {
      following.abort();
      following = new AbortController();
      void follow(following.signal);
    }

    restart();
    const events = ["visibilitychange", "online", "offline"];
    for (const event of events) addEventListener(event, restart);
    return () => {
      following.abort();
      for (const event of events) removeEventListener(event, restart);
    };
  }, [client]);

  return connection;
}

function pause(isLive: boolean): Promise<void> {
  const whileShown = isLive ? PAUSE_MS.live : PAUSE_MS.down;
  return new Promise((resolve) =>
    setTimeout(resolve, document.hidden ? PAUSE_MS.hidden : whileShown),
  );
}
