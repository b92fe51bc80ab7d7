import type { EngineClient } from "./engine-client";
import { membersOf } from "./json";
import type { Envelope } from "./wire";

/** The portal ends a hold after a minute without one. */
export const HEARTBEAT_MS = 15_000;

/** Promises heartbeats for the hold that this envelope may open. */
export function withHeartbeats(envelope: Envelope): Envelope {
  return { ...envelope, meta: { ...membersOf(envelope.meta), heartbeat: true } };
}

/**
 * Tells the portal that these holds are still waited for, until the returned function is called.
 */
export function sendHeartbeats(engine: EngineClient, holdIds: () => string[]): () => void {
  const stopped = new AbortController();
  const timer = setInterval(() => {
    // The wait itself reports a fault that lasts.
    for (const id of holdIds()) engine.heartbeat(id, { signal: stopped.signal }).catch(() => {});
  }, HEARTBEAT_MS).unref();
  return () => {
    clearInterval(timer);
    stopped.abort();
  };
}
