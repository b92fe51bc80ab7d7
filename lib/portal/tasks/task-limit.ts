import { Refusal } from "@/lib/core/base/errors";
import { TokenBuckets } from "@/lib/core/base/token-buckets";
import type { Submitter } from "./submitter";

const CHARACTERS = { atOnce: 60_000, perSecond: 10_000, least: 200 };

/**
 * Screening runs on the thread that answers every gate, so each server gives one member, or one
 * gate's token, only so much of it.
 */
export class TaskLimit {
  readonly #buckets = new TokenBuckets(CHARACTERS.atOnce, CHARACTERS.perSecond);

  take(submitter: Submitter, task: string, nowMs: number = performance.now()): void {
    const key =
      "gate" in submitter ? (submitter.agent?.member.id ?? submitter.gate.id) : submitter.id;
    const count = Math.max(task.length, CHARACTERS.least);
    if (this.#buckets.take(key, count, nowMs)) return;
    throw new Refusal(
      "rate_limited",
      `One member or gate may submit ${CHARACTERS.perSecond} characters of tasks a second, ` +
        "and this one has sent more. The task was not screened.",
      Math.ceil(count / CHARACTERS.perSecond),
    );
  }
}
