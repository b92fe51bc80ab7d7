// What each version of the report gives the verifier. versions.ts lists them.
import type { Bytes } from "@/lib/core/base/bytes";
import type { Entry } from "@/lib/core/protocol/entries";

/** A line that has been proved to be in the log. */
export interface ProvedLine {
  index: number;
  time: string;
  type: string;
  line: string;
  hash: string;
}

export interface Logged extends ProvedLine {
  /** Null if it has a type or a value that this release does not know. */
  entry: Entry | null;
}

export interface ReportScope {
  origin: string;
  from: string;
  to: string;
  time_zone: string;
  /** The bundle's checkpoint, with its root in hex. */
  checkpoint: { size: number; root: string };
}

/** Receives each file's text in pieces. Pieces of different files are interleaved. */
export type WriteFile = (name: string, text: string) => void;

export interface Taken {
  /** Why a sound portal could not have written the entry, or null. */
  objection: string | null;
  /** Set if the entry must have a line in envelopes.jsonl. */
  seal: { commitment: string } | null;
}

/** An envelope that the bundle has, and that matches its entry's seal. */
export interface KeptEnvelope {
  salt: Bytes;
  text: string;
}

/** One pass over a bundle's context and then its period, by the rules of one version. */
export interface Replay<Report> {
  /** Given by a version with its own entry schema: the entry, as far as that schema reads it. */
  readEntry?(line: string): unknown;
  readonly counts: { votes: number; signatures: number };
  take(logged: Logged, isContext: boolean): Promise<Taken>;
  /** Follows each `take`, with the entry's envelope if the bundle has one. Returns an objection. */
  takeEnvelope?(logged: Logged, kept: KeptEnvelope | null): string | null;
  /** Gets each line of entries.jsonl from before the period, after the context. Likewise. */
  takeLeadIn?(logged: Logged): string | null;
  /** `next` is the entry after the period. */
  finish(next: Logged | null): Report;
}

export interface ReportVersion<Report, Finding = never> {
  /** `write` gets the CSV files. A version whose files have unchecked wording calls `onFinding`. */
  replay(
    scope: ReportScope,
    write: WriteFile,
    onFinding?: (finding: Finding) => void,
  ): Replay<Report>;
  /** The files that have wording which is only signed, and how to blank it in one of their lines. */
  wording: { files: RegExp; blank(line: string): string } | null;
}

export function reportJson(report: object): string {
  return `${JSON.stringify(report, null, 2)}\n`;
}

/** The entries are signed, but no report can be made of them. */
export class UnsoundHistory extends Error {
  constructor(
    readonly index: number,
    problem: string,
  ) {
    super(`Entry ${index} ${problem}.`);
  }
}
