import { z } from "zod";
import { utf8 } from "@/lib/core/base/bytes";
import { Refusal } from "@/lib/core/base/errors";
import { checkInput, checkStorable, invalidField } from "./check-input";
import { envelopeHash, textAt } from "./envelope";
import type { envelopeSchema } from "./envelope-schema";
import { compactJson, type ExactObject, parseExact } from "./exact-json";
import { evidenceRecord, type EvidenceRecord, holdRecord, type HoldRecord } from "./gate-records";
import { limits } from "./limits";
import { engineVerb, normaliseToken, knownEnvironment } from "./normalise";

/** A parsed body, with the text it came from. */
export interface JsonBody {
  text: string;
  value: unknown;
}

/** An envelope exactly as sent, and the text in which it is kept. */
export interface ReceivedEnvelope {
  value: ExactObject;
  text: string;
}

export type Checked<Wire> = Omit<Wire, "envelope"> & { envelope: ReceivedEnvelope | null };

/**
 * What a record says about its action outside the envelope, by the name of the field that says it.
 */
interface FlatFacts {
  verb: [field: string, value: string];
  environment: [field: string, value: string];
  system: [field: string, value: string | null | undefined];
  count: [field: string, value: number | null | undefined];
}

type WireRecord = Pick<HoldRecord, "envelope" | "envelope_hash" | "agent_id">;

const holdBatch = z.array(holdRecord);
const evidenceBatch = z.array(evidenceRecord);

export function checkHoldBatch(body: JsonBody): Checked<HoldRecord>[] {
  return withEnvelopes(body, checkBatch(holdBatch, body.value), (record) => ({
    verb: ["verb", record.verb],
    environment: ["target_environment", record.target_environment],
    system: ["target_system", record.target_system],
    count: ["magnitude_count", record.magnitude_count],
  }));
}

export function checkEvidenceBatch(body: JsonBody): Checked<EvidenceRecord>[] {
  return withEnvelopes(body, checkBatch(evidenceBatch, body.value), ({ action, magnitude }) => ({
    verb: ["action.verb", action.verb],
    environment: ["action.target_environment", action.target_environment],
    system: ["action.target_system", action.target_system],
    count: ["magnitude.count", magnitude?.count],
  }));
}

export function checkBatch<Item extends z.ZodType>(
  schema: z.ZodArray<Item>,
  value: unknown,
): z.output<Item>[] {
  if (Array.isArray(value) && value.length > limits.batchRecords) {
    throw new Refusal(
      "too_large",
      `A batch holds at most ${limits.batchRecords} records, and this one has ${value.length}.`,
    );
  }
  checkStorable(value);
  return checkInput(schema, value);
}

function withEnvelopes<Wire extends WireRecord>(
  body: JsonBody,
  records: Wire[],
  factsOf: (record: Wire) => FlatFacts,
): Checked<Wire>[] {
  const exact = records.some((record) => record.envelope)
    ? (parseExact(body.text) as { envelope: ExactObject }[])
    : [];
  return records.map((record, index) => {
    const hash = record.envelope_hash.toLowerCase();
    const value = exact[index]?.envelope;
    if (!record.envelope || !value) return { ...record, envelope_hash: hash, envelope: null };
    const text = compactJson(value);
    if (3 * text.length > limits.envelopeBytes && utf8(text).length > limits.envelopeBytes) {
      throw invalidField([index, "envelope"], "is larger than 1 MiB");
    }
    const actual = envelopeHash(value);
    if (actual !== hash) {
      throw invalidField(
        [index, "envelope_hash"],
        `does not match the envelope, which hashes to ${actual}`,
      );
    }
    const field = disagreement(record, record.envelope, value, factsOf(record));
    if (field) throw invalidField([index, field], "does not agree with the envelope");
    return { ...record, envelope_hash: hash, envelope: { value, text } };
  });
}

function disagreement(
  record: WireRecord,
  envelope: z.infer<typeof envelopeSchema>,
  exact: ExactObject,
  flat: FlatFacts,
): string | null {
  const { action, agent, magnitude, target } = envelope;
  const sameVerbs: string[] = [
    normaliseToken(action.verb),
    engineVerb(action.verb, textAt(exact, "axes", "reversibility")),
  ];
  // An engine records an environment that it does not know as production.
  const sameEnvironments = [
    normaliseToken(target.environment),
    knownEnvironment(target.environment) ?? "production",
  ];
  if (!sameVerbs.includes(normaliseToken(flat.verb[1]))) return flat.verb[0];
  if (
    !sameEnvironments.includes(
      knownEnvironment(flat.environment[1]) ?? normaliseToken(flat.environment[1]),
    )
  ) {
    return flat.environment[0];
  }
  if (
    flat.system[1] &&
    action.namespace &&
    normaliseToken(flat.system[1]) !== normaliseToken(action.namespace)
  ) {
    return flat.system[0];
  }
  if (typeof flat.count[1] === "number" && flat.count[1] !== (magnitude?.count ?? 1)) {
    return flat.count[0];
  }
  if (record.agent_id && agent.id && record.agent_id !== agent.id) return "agent_id";
  return null;
}
