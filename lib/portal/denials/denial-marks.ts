// The keyed hashes by which a denied action, and its targets, are known again.
import canonicalize from "canonicalize";
import { toHex } from "@/lib/core/base/bytes";
import { hmacSha256 } from "@/lib/core/crypto/primitives";
import type { EntryData } from "@/lib/core/protocol/entries";
import { bindsPlace, commandOf, placeOf, textAt } from "@/lib/core/protocol/envelope";
import { compactJson, type ExactObject } from "@/lib/core/protocol/exact-json";
import { reportedFiles } from "@/lib/core/protocol/reported-files";
import { INCIDENTAL } from "@/lib/core/protocol/shown-arguments";
import { argumentsOf } from "@/lib/core/wording/other-arguments";
import { deriveSecret } from "@/lib/portal/config/keys";
import type { Platform } from "@/lib/portal/db/platform";
import { EVERYTHING, marksLeftBy, marksSoughtBy } from "./target-marks";

export type DenialMarks = EntryData<"hold.denial_remembered">["marks"];

/** Whose denial it is. `requester` keeps one member's from another who claims the same session. */
export interface Asker {
  gate: string;
  session: string;
  requester: string | null;
}

/** What agents say about a call, or how long they wait for it. Neither changes what it does. */
const REMARKS = new Set([
  ...["description", "explanation", "justification", "reason", "security_risk", "instruction"],
  ...["timeout", "timeout_ms", "yield_time_ms", "initial_wait", "max_output_tokens"],
  ...["run_in_background", "is_background", "summary"],
]);
/** For a tool that changes a record, these may be the very change. */
const MAY_BE_CONTENT = new Set(["description", "summary"]);
/** A denial with more marks than this holds every later change of its session. */
const MOST_LEFT = 2000;
/** An action that seeks more than this counts as another route to any denial of its session. */
const MOST_SOUGHT = 20_000;

/** The marks of one session, which tell nothing about those of another. */
export class Marker {
  readonly #key: Uint8Array<ArrayBuffer>;
  readonly #hashes = new Map<string, string>();

  constructor({ keys, orgId }: Pick<Platform, "keys" | "orgId">, asker: Asker) {
    this.#key = hmacSha256(deriveSecret(keys, "denials", orgId), keyOfAsker(asker));
  }

  /** `judged` is the envelope as the policy's word about its tool changes it. */
  marksOf(sent: ExactObject, judged: ExactObject): DenialMarks {
    const left = marksLeftBy(judged);
    const targets = (left.length > MOST_LEFT ? [EVERYTHING] : left).map((one) => this.#hash(one));
    return { action: this.actionMark(sent), targets: targets.sort() };
  }

  actionMark(envelope: ExactObject): string {
    return toHex(hmacSha256(this.#key, sameActionText(envelope))).slice(0, 32);
  }

  /** Returns a test of whether this action touches what a denial's marks stand for. */
  routeTest(envelope: ExactObject): (marks: DenialMarks) => boolean {
    const sought = marksSoughtBy(envelope);
    if (sought.length > MOST_SOUGHT) return () => true;
    return ({ targets }) => {
      const left = new Set(targets);
      return sought.some((all) => all.every((one) => left.has(this.#hash(one))));
    };
  }

  /** Short, since there are many, and a chance match only asks a person. */
  #hash(mark: string): string {
    const hash = this.#hashes.get(mark) ?? toHex(hmacSha256(this.#key, mark)).slice(0, 16);
    this.#hashes.set(mark, hash);
    return hash;
  }
}

export function keyOfAsker({ gate, session, requester }: Asker): string {
  return JSON.stringify([gate, session, requester]);
}

/** A changed script makes another action. A new description, timeout or order of arguments does not. */
function sameActionText(envelope: ExactObject): string {
  const command = commandOf(envelope);
  const isChange = /^(create|update|emit)$/.test(textAt(envelope, "action", "verb") ?? "");
  const isContent = (name: string): boolean =>
    command === null && isChange && MAY_BE_CONTENT.has(name);
  const isRemark = (name: string): boolean =>
    (REMARKS.has(name) && !isContent(name)) || (name === "command" && command !== null);
  const given = argumentsOf(envelope)
    .filter(([name]) => !INCIDENTAL.has(name) && !isRemark(name))
    .map(([name, value]) => [name, compactJson(value)]);
  const place = placeOf(envelope).filter(({ name }) => name === "Folder" || name === "Branch");
  return canonicalize([
    textAt(envelope, "action", "ability") ?? textAt(envelope, "action", "verb"),
    command?.trim() ?? textAt(envelope, "target", "ref"),
    textAt(envelope, "target", "environment"),
    Object.fromEntries(given),
    bindsPlace(envelope) ? place : null,
    reportedFiles(envelope)
      .map(({ sha256 }) => sha256)
      .sort(),
  ]) as string;
}
