/**
 * Counts what each gate has of something scarce. A gate that has little is quiet, and may use room
 * that the others may not.
 */
export class GateShares {
  readonly #byGate = new Map<string, number>();
  readonly #assured: number;

  constructor(mostRequests: number) {
    this.#assured = Math.ceil(mostRequests / 50);
  }

  isQuiet(gateId: string): boolean {
    return (this.#byGate.get(gateId) ?? 0) < this.#assured;
  }

  add(gateId: string, change: 1 | -1): void {
    this.#byGate.set(gateId, (this.#byGate.get(gateId) ?? 0) + change);
  }
}
