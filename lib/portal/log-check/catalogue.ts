// A proof shows that an entry is genuine, and never that none was left out. So an export does not
// find earlier entries through tables or indexed columns, where an edit could hide one. It uses this
// catalogue, which a check makes from the very lines that it holds against the signed head.
import { sha256 } from "@/lib/core/crypto/primitives";
import type { TreeHead } from "@/lib/core/crypto/merkle-proofs";
import type { Entry, EntryType } from "@/lib/core/protocol/entries";
import type { Reader } from "@/lib/portal/db/platform";
import { proveLines } from "@/lib/portal/log/prove";
import { readEntries } from "@/lib/portal/log/read-entries";
import { Broken } from "./broken";
import { CHECK_PAGE } from "./check-chain";
import { holdOf, keysOf } from "./filing-keys";

/** A key's code, an entry's index, another code, and so on. Flat, to take little memory. */
export type Filings = number[];

/** The filings of an earlier check. It gives at least those that have one of `codes`. */
export type ReadFilings = (codes: number[]) => Promise<Filings[]>;

const BUCKETS = 2 ** 16;
const FILINGS_A_SHARD = 128;
const UNENDED = "unended";
const HOLD_ENDINGS: EntryType[] = [
  "hold.decided",
  "hold.expired",
  "hold.withdrawn",
  "hold.resolved_at_gate",
];

export class Catalogue {
  readonly #buckets = new Map<number, Filings>();
  /** The index of each open hold's opening. */
  readonly #open = new Map<string, number>();
  #count = 0;

  constructor(
    private readonly reader: Reader,
    /** It must be given every entry that this covers. */
    readonly head: TreeHead,
    private readonly readEarlier: ReadFilings = async () => [],
  ) {}

  /** One that goes on where an earlier check ended. */
  static async resume(reader: Reader, head: TreeHead, earlier: ReadFilings): Promise<Catalogue> {
    const catalogue = new Catalogue(reader, head, earlier);
    for (const entry of await catalogue.read(await catalogue.#indexesOf([UNENDED]))) {
      if (entry.type === "hold.opened") catalogue.#open.set(entry.data.hold, entry.index);
    }
    return catalogue;
  }

  /** Takes entries in order. */
  add(entry: Entry): void {
    for (const key of keysOf(entry)) this.#file(key, entry.index);
    if (entry.type === "hold.opened") this.#open.set(entry.data.hold, entry.index);
    const hold = HOLD_ENDINGS.includes(entry.type) ? holdOf(entry) : null;
    const opened = hold === null ? undefined : this.#open.get(hold);
    if (hold === null || opened === undefined) return;
    this.#open.delete(hold);
    // An ending is filed under the smallest aligned span that has the hold's whole life.
    let width = 2;
    while (spanKey(opened, width) !== spanKey(entry.index, width)) width *= 2;
    this.#file(spanKey(opened, width), entry.index);
  }

  /** Every entry before `end` that has one of the keys, in order and proved. */
  async find(keys: string[], end: number): Promise<Entry[]> {
    const wanted = new Set(keys);
    const indexes = await this.#indexesOf([...wanted]);
    const entries = await this.read(indexes.filter((index) => index < end));
    // Two keys may share a code.
    return entries.filter((entry) => keysOf(entry).some((key) => wanted.has(key)));
  }

  /** The holds that were open just before entry `index`, and some that opened later. */
  async holdsEndingFrom(index: number): Promise<string[]> {
    const spans: string[] = [];
    for (let width = 2; width < 2 * this.head.size; width *= 2) spans.push(spanKey(index, width));
    const endings = await this.read((await this.#indexesOf(spans)).filter((one) => one >= index));
    const ended = endings.filter(({ type }) => HOLD_ENDINGS.includes(type));
    return [...this.#open.keys(), ...ended.flatMap((entry) => holdOf(entry) ?? [])];
  }

  /** The entries at these indexes, in order and proved. */
  async read(indexes: number[]): Promise<Entry[]> {
    const sorted = [...new Set(indexes)].sort((a, b) => a - b);
    const entries: Entry[] = [];
    for (let low = 0; low < sorted.length; low += CHECK_PAGE) {
      const some = sorted.slice(low, low + CHECK_PAGE);
      const stored = await readEntries(this.reader, { index: { in: some } });
      await proveLines(this.reader, this.head, stored);
      for (const [position, index] of some.entries()) {
        const entry = stored[position]?.entry;
        if (entry?.index !== index) throw new Broken(index, `Entry ${index} is missing.`);
        entries.push(entry);
      }
    }
    return entries;
  }

  /** For storing, once all entries are in. A code's shard is its remainder by their number. */
  toShards(): Filings[][] {
    for (const index of this.#open.values()) this.#file(UNENDED, index);
    let count = 1;
    while (count < BUCKETS && count * FILINGS_A_SHARD < this.#count) count *= 2;
    const shards = Array.from({ length: count }, (): Filings[] => []);
    for (const [number, filings] of this.#buckets) shards[number % count]?.push(filings);
    return shards;
  }

  #file(key: string, index: number): void {
    const code = codeOf(key);
    const filings = this.#buckets.get(code % BUCKETS) ?? [];
    filings.push(code, index);
    this.#buckets.set(code % BUCKETS, filings);
    this.#count += 1;
  }

  async #indexesOf(keys: string[]): Promise<number[]> {
    const codes = new Set(keys.map(codeOf));
    const own = [...codes].map((code) => this.#buckets.get(code % BUCKETS) ?? []);
    const indexes: number[] = [];
    for (const filings of new Set([...(await this.readEarlier([...codes])), ...own])) {
      for (let at = 0; at < filings.length; at += 2) {
        if (codes.has(filings[at] as number)) indexes.push(filings[at + 1] as number);
      }
    }
    return indexes;
  }
}

function spanKey(index: number, width: number): string {
  return `span ${width} ${Math.floor(index / width)}`;
}

function codeOf(key: string): number {
  return Buffer.from(sha256(key)).readUIntBE(0, 6);
}
