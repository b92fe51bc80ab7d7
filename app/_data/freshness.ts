import type { Subject } from "@/lib/core/protocol/subjects";
import type { ReadPath } from "./route-types";

export interface Freshness {
  /** It is fetched again when one of these changes. Every read also follows `settings`. */
  follows: Subject[];
  /** It is also fetched again, with the next status, once it is this old. */
  lastsMs: number;
}

/** Shorter than a wait for the status, so such a read is fetched about every ten seconds. */
const UNLOGGED_MS = 8000;
/** Bounds the harm of a mistake in the table below. */
const LONGEST_MS = 60_000;

/** For a read that only entries change. */
function logged(...follows: Subject[]): Freshness {
  return { follows, lastsMs: LONGEST_MS };
}

/** For one that also changes with no entry. A page that needs it sooner passes `everyMs`. */
function unlogged(...follows: Subject[]): Freshness {
  return { follows, lastsMs: UNLOGGED_MS };
}

/** In doubt, a read is this. */
const ALWAYS = unlogged("log");

/** The rest are for gates and other programs. */
type PagePath = Exclude<
  Extract<ReadPath, `/api/${string}`>,
  `/api/v1/${"holds/resolutions" | "log/records" | "openapi.json" | "status"}`
>;

/** A new route does not compile until it is here. */
const READS: Record<PagePath, Freshness> = {
  // Last calls, heartbeats and refusals.
  "/api/v1/agents": unlogged("agents", "people"),
  "/api/v1/approval-rules": logged("people", "channels"),
  "/api/v1/attestation-schedule": unlogged("exports"),
  // Progress and failure.
  "/api/v1/attestations": unlogged("exports"),
  "/api/v1/attestations/{id}": unlogged("exports"),
  "/api/v1/attestations/{id}/report": logged("exports"),
  "/api/v1/channel-types": logged(),
  // The last delivery, and a stream's lag.
  "/api/v1/channels": unlogged("channels"),
  "/api/v1/client": logged(),
  "/api/v1/decisions": logged("log"),
  "/api/v1/decisions/{index}/command": logged("holds"),
  "/api/v1/deliveries": unlogged("holds", "channels"),
  "/api/v1/erasures/preview": ALWAYS,
  // Most pages want only the names. One that shows last calls or refusals passes `everyMs`.
  "/api/v1/gates": logged("holds", "agents"),
  // An agent's first call is awaited here.
  "/api/v1/gates/{id}": ALWAYS,
  "/api/v1/gates/{id}/agent-session": logged("log"),
  "/api/v1/gates/{id}/agent-session/steps": logged("log"),
  // A grant runs out with no entry, for which its lists pass `everyMs`.
  "/api/v1/grants": logged("holds", "people"),
  "/api/v1/grants/{id}": unlogged("holds", "people"),
  // A deadline is logged as it passes.
  "/api/v1/inbox": logged("holds", "people"),
  // Its gate's last poll is not logged, but this read is too costly to make with each status.
  "/api/v1/inbox/{id}": { follows: ["holds", "people", "agents"], lastsMs: 25_000 },
  "/api/v1/insights": logged("log"),
  "/api/v1/invitations": unlogged("people"),
  "/api/v1/log": ALWAYS,
  "/api/v1/log/consistency": logged("log"),
  "/api/v1/log/entries": logged("log"),
  "/api/v1/log/entries/{index}": logged(),
  "/api/v1/log/figures": logged("log"),
  "/api/v1/me/chat": unlogged("people", "channels"),
  "/api/v1/me/devices": unlogged("people"),
  "/api/v1/me/notifications": unlogged("channels"),
  "/api/v1/me/passkeys": unlogged("people"),
  "/api/v1/me/push-key": logged(),
  "/api/v1/me/reasons": logged("holds"),
  "/api/v1/me/sessions": unlogged("people"),
  "/api/v1/me/sign-in": unlogged("people"),
  "/api/v1/me/tokens": unlogged("people"),
  "/api/v1/members": unlogged("people"),
  // It counts how often each rule fired.
  "/api/v1/policy": logged("log"),
  "/api/v1/policy/versions": logged(),
  "/api/v1/refusals": unlogged(),
  "/api/v1/retention": unlogged(),
  "/api/v1/sso": unlogged("people"),
  "/api/v1/task-settings": logged(),
  // A model that never answers leaves no entry.
  "/api/v1/tasks": unlogged("holds"),
  "/api/v1/tasks/{id}": unlogged("holds"),
  "/api/v1/teams": logged("people"),
};

/** A read's key starts with its route, unless its page chose a key of its own. */
export function freshnessOf([path]: readonly unknown[]): Freshness {
  return READS[path as PagePath] ?? ALWAYS;
}
