import type { EngineAccess } from "./engine-client";
import { membersOf } from "./json";
import { baseUrlOf, requestJson, type Send, strangeReply, uptimeMs, withRetries } from "./request";
import type { ScreenedTask } from "./wire";

export interface PlanOptions {
  /** The agent session whose allowed actions may back the plan's claims. */
  session?: string;
  /** How long to wait for a person, if the task needs review; 0 by default. */
  waitSeconds?: number;
  /** Called with the plan of a task that needs review, before that wait. */
  onHold?(task: ScreenedTask): void;
  signal?: AbortSignal;
}

const POLL_SECONDS = 25;
const REPLY_SECONDS = 10;

/**
 * The task gate, with a gate token, an agent credential or a personal API token. It throws a
 * `PortalError` when there is no answer.
 */
export class TaskClient {
  readonly #url: string;
  readonly #token: string;
  readonly #send: Send | undefined;

  constructor({ url, token, send, allowHttp }: Omit<EngineAccess, "gate">) {
    this.#url = baseUrlOf(url, { allowHttp });
    this.#token = token;
    this.#send = send;
  }

  async plan(
    text: string,
    { session, waitSeconds = 0, onHold, signal }: PlanOptions = {},
  ): Promise<ScreenedTask> {
    // Never sent twice, which would open a second hold.
    let task = await this.#request(
      "?wait=0",
      JSON.stringify({ task: text, session_id: session }),
      REPLY_SECONDS,
      signal,
    );
    while (task.no_plan?.code === "planning") {
      task = await this.#follow(task.id, "planned", POLL_SECONDS, signal);
    }
    if (task.review?.status === "pending") onHold?.(task);
    for (
      const deadline = uptimeMs() + waitSeconds * 1000;
      task.review?.status === "pending" && uptimeMs() < deadline;
    ) {
      task = await this.#follow(
        task.id,
        "decided",
        Math.min(POLL_SECONDS, (deadline - uptimeMs()) / 1000),
        signal,
      );
    }
    return task;
  }

  read(id: string, { signal }: Pick<PlanOptions, "signal"> = {}): Promise<ScreenedTask> {
    return this.#follow(id, "planned", 0, signal);
  }

  #follow(
    id: string,
    until: string,
    wait: number,
    signal: AbortSignal | undefined,
  ): Promise<ScreenedTask> {
    const path = `/${encodeURIComponent(id)}?until=${until}&wait=${Math.max(wait, 0).toFixed(3)}`;
    return withRetries(wait + REPLY_SECONDS, signal, () =>
      this.#request(path, undefined, wait + REPLY_SECONDS, signal),
    );
  }

  async #request(
    path: string,
    body: string | undefined,
    seconds: number,
    signal: AbortSignal | undefined,
  ): Promise<ScreenedTask> {
    const reply = await requestJson(`${this.#url}/api/v1/tasks${path}`, {
      token: this.#token,
      body,
      seconds,
      signal,
      send: this.#send,
    });
    const { id, status, may_proceed } = membersOf(reply);
    if (typeof id !== "string" || typeof status !== "string" || typeof may_proceed !== "boolean") {
      throw strangeReply(this.#url);
    }
    return reply as ScreenedTask;
  }
}
