/** A bucket for each key, which starts full and refills steadily. */
export class TokenBuckets {
  readonly #buckets = new Map<string, { tokens: number; at: number }>();

  constructor(
    private readonly size: number,
    private readonly perSecond: number,
  ) {}

  /** Takes nothing if there are too few. */
  take(key: string, count: number, nowMs: number): boolean {
    const bucket = this.#buckets.get(key) ?? { tokens: this.size, at: nowMs };
    const tokens = Math.min(
      this.size,
      bucket.tokens + ((nowMs - bucket.at) / 1000) * this.perSecond,
    );
    if (tokens >= count) this.#buckets.set(key, { tokens: tokens - count, at: nowMs });
    return tokens >= count;
  }
}
