import { deliverAfter } from "@/lib/agent/journal";
import { OutageNotes } from "@/lib/agent/journal/notes";
import { jsonOf, membersOf } from "./json";
import type { Transport } from "./plain-http";
import { pause } from "@/lib/core/system/pause";
import {
  baseUrlOf,
  PortalError,
  requestJson,
  type Send,
  strangeReply,
  uptimeMs,
  withRetries,
} from "./request";
import type { Decision, Envelope, GateFacts, Hold } from "./wire";

export interface EngineAccess extends Transport {
  url: string;
  /** A gate token, or an agent credential. */
  token: string;
  /** The gate's id, which an engine other than the built-in one asks for. */
  gate?: string;
  /** Where the token is stored, if it is. A later token from that file delivers its journal. */
  credentialsFile?: string;
  /** Carries the requests in place of node:http. The proxy variables are then not read. */
  send?: Send;
}

interface Abortable {
  signal?: AbortSignal;
}

/** How long a request is given, 3 seconds by default, and whether it gets only one try. */
export interface Patience {
  seconds?: number;
  once?: boolean;
}

const DECIDE_SECONDS = 3;
/** Longer than a decision's, since a spend that times out wastes a person's approval. */
const SPEND_SECONDS = 15;
const HEARTBEAT_SECONDS = 10;
const POLL_SECONDS = 25;
/** An engine that does not know `wait=` answers at once. */
const SHORTEST_POLL_MS = 1000;

/** The engine's four steps. They throw a `PortalError` when there is no answer to act on. */
export class EngineClient {
  readonly #access: EngineAccess;
  readonly #url: string;
  readonly #token: string;
  readonly #headers: Record<string, string>;
  readonly #send: Send | undefined;

  constructor({ url, token, gate, send, allowHttp, credentialsFile }: EngineAccess) {
    this.#access = { url, token, gate, send, allowHttp, credentialsFile };
    this.#url = baseUrlOf(url, { allowHttp });
    this.#token = token;
    this.#headers = gate ? { "X-Reeflex-Gate": gate } : {};
    this.#send = send;
  }

  /**
   * Every try is the same request, so a retry gets the first answer and never opens a second hold.
   * An answer shows that the portal is there, so the journal is then delivered.
   */
  async decide(envelope: Envelope, options: Abortable & Patience = {}): Promise<Decision> {
    const nonce = `${Date.now()}-${process.pid}-${Math.random().toString(36).slice(2)}`;
    // The retry key is always this call's own, so a nonce that the caller reuses stays refused.
    const own = { timestamp: new Date().toISOString(), nonce, remember_denials: true };
    const meta = { ...own, ...membersOf(envelope.meta), retry_key: nonce, outage_terms: true };
    const body = jsonOf({ ...envelope, approval: { present: false }, meta });
    const decision = this.#decision(envelope, await this.#ask("/v1/decide", body, options));
    await deliverAfter(this.#access, decision);
    return decision;
  }

  /**
   * Waits through outages. Null if the hold is still pending after `seconds`, or when `signal`
   * aborts.
   */
  async wait(
    holdId: string,
    { seconds, signal }: Abortable & { seconds: number },
  ): Promise<Hold | null> {
    const deadline = uptimeMs() + seconds * 1000;
    let outage: PortalError | null = null;
    while (!signal?.aborted && uptimeMs() < deadline) {
      const started = uptimeMs();
      const wait = Math.min(POLL_SECONDS, (deadline - started) / 1000);
      try {
        const hold = this.#hold(
          holdId,
          await this.#request(
            `${pathOf(holdId)}?wait=${wait.toFixed(3)}`,
            undefined,
            wait + DECIDE_SECONDS,
            signal,
          ),
        );
        if (hold.status !== "pending") return hold;
        outage = null;
      } catch (error) {
        if (!(error instanceof PortalError && error.isTransient)) throw error;
        outage = error;
      }
      await pause(Math.min(started + SHORTEST_POLL_MS, deadline) - uptimeMs(), signal);
    }
    if (outage && !signal?.aborted) throw outage;
    return null;
  }

  /** Never retried: after a lost reply nobody knows whether the approval was used. */
  async spend(envelope: Envelope, holdId: string, { signal }: Abortable = {}): Promise<Decision> {
    return this.#decision(
      envelope,
      await this.#request(
        "/v1/decide",
        jsonOf({ ...envelope, approval: { present: true, hold_id: holdId } }),
        SPEND_SECONDS,
        signal,
      ),
    );
  }

  /** As `spend`, for an envelope whose `meta.key` names its hold. */
  async spendKeyed(envelope: Envelope, { signal }: Abortable = {}): Promise<Decision> {
    const body = jsonOf({ ...envelope, approval: { present: false } });
    return this.#decision(envelope, await this.#request("/v1/decide", body, SPEND_SECONDS, signal));
  }

  /** Takes a pending hold out of the inbox, or voids its unspent approval. */
  async withdraw(holdId: string, reason: string, { signal }: Abortable = {}): Promise<Hold> {
    return this.#hold(
      holdId,
      await withRetries(DECIDE_SECONDS, signal, (seconds) =>
        this.#request(`${pathOf(holdId)}/withdraw`, jsonOf({ reason }), seconds, signal),
      ),
    );
  }

  /** Keeps open a hold whose envelope had `meta.heartbeat`. It ends after a minute without this. */
  async heartbeat(holdId: string, { signal }: Abortable = {}): Promise<void> {
    const path = `${pathOf(holdId)}/heartbeat`;
    await withRetries(HEARTBEAT_SECONDS, signal, (left) => this.#request(path, "{}", left, signal));
  }

  async read(holdId: string, { signal }: Abortable = {}): Promise<Hold> {
    return this.#hold(
      holdId,
      await withRetries(DECIDE_SECONDS, signal, (seconds) =>
        this.#request(pathOf(holdId), undefined, seconds, signal),
      ),
    );
  }

  async gate(options: Abortable & Patience = {}): Promise<GateFacts> {
    const reply = membersOf(await this.#ask("/v1/gate", undefined, options));
    if (typeof membersOf(reply.gate).id !== "string") throw strangeReply(this.#url);
    return reply as unknown as GateFacts;
  }

  #ask(
    path: string,
    body: string | undefined,
    { signal, seconds = DECIDE_SECONDS, once }: Abortable & Patience,
  ): Promise<unknown> {
    const attempt = (left: number): Promise<unknown> => this.#request(path, body, left, signal);
    return once ? attempt(seconds) : withRetries(seconds, signal, attempt);
  }

  #request(
    path: string,
    body: string | undefined,
    seconds: number,
    signal: AbortSignal | undefined,
  ): Promise<unknown> {
    return requestJson(this.#url + path, {
      token: this.#token,
      headers: this.#headers,
      body,
      seconds,
      signal,
      send: this.#send,
    });
  }

  #decision(envelope: Envelope, reply: unknown): Decision {
    const { decision, decision_id, rule, hold_id } = membersOf(reply);
    const isWhole =
      decision === "require_approval"
        ? typeof hold_id === "string"
        : decision === "allow" || decision === "deny";
    if (!isWhole || typeof decision_id !== "string" || typeof rule !== "string") {
      throw strangeReply(this.#url);
    }
    new OutageNotes(this.#access).learn(envelope, reply as Decision);
    return reply as Decision;
  }

  #hold(holdId: string, reply: unknown): Hold {
    const { id, status } = membersOf(reply);
    if (id !== holdId || typeof status !== "string") throw strangeReply(this.#url);
    return reply as Hold;
  }
}

function pathOf(holdId: string): string {
  return `/v1/holds/${encodeURIComponent(holdId)}`;
}
