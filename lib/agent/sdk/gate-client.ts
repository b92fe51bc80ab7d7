import { deliverJournal } from "@/lib/agent/journal";
import { fromHex } from "@/lib/core/base/bytes";
import { signBatch } from "@/lib/core/crypto/batch-signature";
import type { EngineAccess } from "./engine-client";
import { jsonOf } from "./json";
import type { Transport } from "./plain-http";
import { pause } from "@/lib/core/system/pause";
import type { ActionResult, Delivery } from "./reporting";
import { baseUrlOf, PortalError, requestJson, strangeReply, withRetries } from "./request";
import { reportOf, sendResult } from "./results";
import type { EvidenceRecord, FeedRow, HoldRecord } from "./wire";

export interface GateCredentials extends Transport {
  url: string;
  gateToken: string;
  signingKey: string;
}

export interface FollowOptions {
  signal?: AbortSignal;
  /** Called once for each outage, which is waited out. */
  onOutage?(error: PortalError): void;
}

const POLL_SECONDS = 25;
const REPLY_SECONDS = 15;
const RETRY_MS = 1000;

/**
 * A gate's side of the protocol. A record that arrives twice counts once, so every push is retried.
 */
export class GateClient {
  readonly #url: string;
  readonly #token: string;
  readonly #key: Uint8Array;
  readonly #access: EngineAccess;

  constructor({ url, gateToken, signingKey, allowHttp }: GateCredentials) {
    const key = fromHex(signingKey);
    if (key?.length !== 32) throw new TypeError("A gate's signing key is 64 hex digits.");
    this.#url = baseUrlOf(url, { allowHttp });
    this.#token = gateToken;
    this.#key = key;
    this.#access = { url, token: gateToken, allowHttp };
  }

  pushHolds(records: HoldRecord[], { signal }: { signal?: AbortSignal } = {}): Promise<void> {
    return this.#post("/api/v1/holds", records, signal);
  }

  pushEvidence(
    records: EvidenceRecord[],
    { signal }: { signal?: AbortSignal } = {},
  ): Promise<void> {
    return this.#post("/api/v1/evidence", records, signal);
  }

  withdraw(
    records: { hold_id: string; reason?: string }[],
    { signal }: { signal?: AbortSignal } = {},
  ): Promise<void> {
    return this.#post("/api/v1/holds/withdrawals", records, signal);
  }

  /**
   * Tells the portal what became of an action that the gate held or denied. It never throws, and
   * takes about two seconds at most.
   */
  report(
    action: { hold_id: string } | { decision_id: string },
    result: ActionResult,
  ): Promise<Delivery> {
    return sendResult(this.#access, reportOf(action, result));
  }

  /**
   * The gate's outcomes, oldest first, until `signal` aborts. To go on later, pass the last row's
   * `resolved_ts` as `since`.
   */
  async *follow({
    since,
    holdId,
    signal,
    onOutage,
  }: FollowOptions & { since?: string; holdId?: string } = {}): AsyncGenerator<FeedRow> {
    let isDown = false;
    while (!signal?.aborted) {
      const query = new URLSearchParams({ wait: String(POLL_SECONDS) });
      if (since) query.set("since", since);
      if (holdId) query.set("hold_id", holdId);
      const url = `${this.#url}/api/v1/holds/resolutions?${query}`;
      let rows: unknown;
      try {
        rows = await requestJson(url, {
          token: this.#token,
          signal,
          seconds: POLL_SECONDS + REPLY_SECONDS,
        });
      } catch (error) {
        if (!(error instanceof PortalError && error.isTransient)) throw error;
        if (!isDown && !signal?.aborted) onOutage?.(error);
        isDown = true;
        await pause(RETRY_MS, signal);
        continue;
      }
      if (!Array.isArray(rows) || !rows.every((row) => typeof row?.resolved_ts === "string")) {
        throw strangeReply(url);
      }
      isDown = false;
      for (const row of rows as FeedRow[]) {
        since = row.resolved_ts;
        yield row;
      }
    }
  }

  /** Null once `signal` aborts. */
  async waitForOutcome(
    hold: Pick<HoldRecord, "hold_id" | "envelope_hash">,
    following: FollowOptions = {},
  ): Promise<FeedRow | null> {
    for await (const row of this.follow({ ...following, holdId: hold.hold_id })) {
      if (row.hold_id === hold.hold_id && row.envelope_hash === hold.envelope_hash) return row;
    }
    return null;
  }

  async #post(path: string, records: object[], signal: AbortSignal | undefined): Promise<void> {
    const body = jsonOf(records);
    await withRetries(REPLY_SECONDS, signal, (seconds) => {
      const timestamp = String(Math.floor(Date.now() / 1000));
      const headers = {
        "X-Reeflex-Timestamp": timestamp,
        "X-Reeflex-Signature": signBatch(this.#key, timestamp, body),
      };
      return requestJson(this.#url + path, { token: this.#token, headers, body, seconds, signal });
    });
    void deliverJournal(this.#access);
  }
}
