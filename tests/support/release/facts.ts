// A surface is a set of one-line facts. A later version may add facts, and must keep every one that
// was released.

const REQUIRED = " is required";

export class Facts {
  #lines = new Set();
  #demands = new Map();

  add(...lines) {
    for (const line of lines) this.#lines.add(line);
  }

  /**
   * Whoever uses the fact `within` must also give `what`. That may be new only where `within` is
   * new too.
   */
  demand(what, within) {
    this.#demands.set(what + REQUIRED, within);
  }

  get lines() {
    return [...this.#lines, ...this.#demands.keys()].sort();
  }

  /** How these facts break a user of the released ones. */
  breaches(released) {
    const known = new Set(released);
    const gone = released.filter((line) => !line.endsWith(REQUIRED) && !this.#lines.has(line));
    const demanded = [...this.#demands].flatMap(([line, within]) =>
      known.has(within) && !known.has(line) ? [line] : [],
    );
    return [...gone.map((line) => `gone: ${line}`), ...demanded.map((line) => `new: ${line}`)];
  }
}
