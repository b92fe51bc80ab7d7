import { type Entry, type EnvelopeSeal, parseEntry } from "@/lib/core/protocol/entries";
import { commandOf } from "@/lib/core/protocol/envelope";
import { LONGEST_STREAMED_COMMAND, type StreamRecord } from "@/lib/core/protocol/stream-api";
import { finderFor } from "@/lib/core/secrets/envelope-secrets";
import { maskText } from "@/lib/core/secrets/find-secrets";
import { entrySentence } from "@/lib/core/wording/entry-sentence";
import { summariseAction } from "@/lib/core/wording/summarise-action";
import type { Reader } from "@/lib/portal/db/platform";
import { readEnvelope } from "@/lib/portal/envelopes/read-envelopes";
import type { ProvedLine } from "@/lib/portal/log/proved-lines";
import { severityOf, verdictOf } from "./severity";
import { WITHHELD, withoutQuotedCommands } from "./withhold";

/** An entry of any type, also one that this version does not know. */
type AnyEntry = Omit<Entry, "type" | "data"> & { type: string; data: Record<string, unknown> };

export interface RecordContext {
  reader: Reader;
  origin: string;
  gateNames: ReadonlyMap<string, string>;
  withCommands: boolean;
}

export async function makeRecord(
  { index, line, hash }: ProvedLine,
  { reader, origin, gateNames, withCommands }: RecordContext,
): Promise<StreamRecord> {
  const whole = JSON.parse(line) as AnyEntry;
  const { type, actor } = whole;
  const kept = withCommands ? null : withoutQuotedCommands(type, whole.data);
  // All else is made from what is left, so nothing that was withheld comes back in a sentence.
  const data = (kept?.data ?? whole.data) as AnyEntry["data"];
  const withheld = kept?.withheld.length ? kept.withheld : undefined;
  const shown = { ...whole, data };
  return {
    log: origin,
    index,
    hash,
    prev: whole.prev,
    time: whole.time,
    type,
    severity: severityOf(type, whole.data),
    sentence: parseEntry(line)
      ? entrySentence(shown as Entry, gateNames)
      : `An entry of the type ${type} was logged.`,
    actor: actor.name ?? actor.id,
    gate: textOrNone(data.gate),
    hold: textOrNone(data.hold),
    session: textOrNone(data.session),
    verdict: textOrNone(verdictOf(data)),
    entry: withheld ? JSON.stringify(shown) : line,
    withheld,
    ...(withCommands && (await readCommand(reader, index, data.envelope as EnvelopeSeal))),
  };
}

/** What stands in for a record that the receiver will not take, so that its chain has no gap. */
export function stubOf(record: StreamRecord): StreamRecord {
  const { log, index, hash, prev, time, type, severity, actor, checkpoint } = record;
  return {
    ...{ log, index, hash, prev, time, type, severity, actor, checkpoint },
    sentence: `The receiver did not take entry ${index} whole. The portal's log has it.`,
    entry: JSON.stringify({ index, prev, time, type, data: WITHHELD }),
    withheld: ["data"],
  };
}

/** From the sealed envelope, and not from the summary beside it, which nothing signs. */
async function readCommand(
  reader: Reader,
  index: number,
  seal: EnvelopeSeal | undefined,
): Promise<Pick<StreamRecord, "command" | "command_state">> {
  const kept = await readEnvelope(reader, index, seal ?? null);
  if (kept.state !== "kept") return kept.state === "none" ? {} : { command_state: kept.state };
  const command = commandOf(kept.value);
  if (command === null) {
    const summary = summariseAction(kept.value);
    return summary ? { command: summary, command_state: "summary" } : {};
  }
  const masked = maskText(command, finderFor(kept.value)(command));
  return {
    // Protobuf's strings must be valid UTF-8, and a receiver may refuse half a character.
    command: masked.slice(0, LONGEST_STREAMED_COMMAND).replace(/\p{Surrogate}/gu, "\uFFFD"),
    command_state: masked.length > LONGEST_STREAMED_COMMAND ? "shortened" : "whole",
  };
}

function textOrNone(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}
