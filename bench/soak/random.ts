import { createHash } from "node:crypto";

/** Each name has its own stream, so that one worker's timing does not change another's choices. */
export class Random {
  #drawn = 0;

  constructor(seed) {
    this.seed = seed;
  }

  fork(name) {
    return new Random(`${this.seed}/${name}`);
  }

  between(low, high) {
    return (
      low +
      ((high - low) *
        createHash("sha256").update(`${this.seed} ${this.#drawn++}`).digest().readUInt32BE()) /
        2 ** 32
    );
  }

  chance(share) {
    return this.between(0, 1) < share;
  }

  pick(choices) {
    return choices[Math.floor(this.between(0, choices.length))];
  }

  shuffled(items) {
    return items
      .map((item) => [this.between(0, 1), item])
      .sort(([a], [b]) => a - b)
      .map(([, item]) => item);
  }
}
