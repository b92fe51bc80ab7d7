// The files of an attestation bundle. docs/evidence.md specifies them.
import { z } from "zod";
import { DAY } from "@/lib/core/base/time";

export const PAYLOAD_TYPE = "application/vnd.in-toto+json";
export const STATEMENT_TYPE = "https://in-toto.io/Statement/v1";
export const PREDICATE_TYPE = "urn:holdpoint:attestation:v1";

/**
 * Beside these stand `attestation.json`, which signs them, and the continuations of long CSV files.
 */
export const SIGNED_FILES = [
  "VERIFY.txt",
  "checkpoint",
  "context.jsonl",
  "decisions.csv",
  "entries.jsonl",
  "envelopes.jsonl",
  "findings.csv",
  "holds.csv",
  "proof.json",
  "report.json",
  "report.pdf",
  "tasks.csv",
];

export const entryTime = z.string().regex(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z$/);
/** No tree is deeper than this. */
const hashes = z.array(z.string()).max(64);

export const dsseEnvelope = z.strictObject({
  payloadType: z.literal(PAYLOAD_TYPE),
  payload: z.string(),
  signatures: z
    .array(z.strictObject({ keyid: z.string().optional(), sig: z.string() }))
    .min(1)
    .max(16),
});

const subject = z.array(z.object({ name: z.string(), digest: z.object({ sha256: z.string() }) }));

/** What can be read from a statement of any version. */
export const anyStatement = z.object({
  subject,
  predicateType: z.string(),
  predicate: z.looseObject({}),
});

/** How long an export may rest on a check of the whole log. */
export const CHECK_LIFETIME = DAY;

const statedCheck = z.object({
  time: entryTime,
  size: z.int().min(1),
  root: z.string().regex(/^[0-9a-f]{64}$/),
  /** The consistency proof between that head and the bundle's checkpoint. */
  proof: z.array(z.string()).max(128),
  used_at: entryTime,
});

export const statement = z.object({
  _type: z.literal(STATEMENT_TYPE),
  subject,
  predicateType: z.literal(PREDICATE_TYPE),
  predicate: z.object({
    origin: z.string(),
    from: entryTime,
    to: entryTime,
    time_zone: z.string(),
    report_version: z.int(),
    /** Release 1 checked the whole log for each export, and stated nothing. */
    log_check: statedCheck.optional(),
  }),
});

/** What chains an entry of any version to the others. */
export const entryLink = z.object({
  v: z.int().min(1),
  index: z.int(),
  prev: z.string(),
  time: z.string(),
  clock: z.string().optional(),
  type: z.string(),
});

export const frontierProof = z.object({ first_index: z.int().min(0), frontier: hashes });
export const contextLine = z.object({ entry: z.string(), proof: hashes });
export const consistencyProof = z.object({
  from: z.int().min(0),
  to: z.int().min(0),
  proof: z.array(z.string()).max(128),
});

export const envelopeLine = z.discriminatedUnion("status", [
  z.object({ index: z.int(), status: z.literal("kept"), salt: z.string(), envelope: z.string() }),
  z.object({ index: z.int(), status: z.enum(["withheld", "erased"]) }),
]);

/** A line of envelopes.jsonl with a status that a later release added. */
export const laterEnvelopeLine = z.object({
  index: z.int(),
  status: z.string().refine((status) => !["kept", "withheld", "erased"].includes(status)),
});

export type StatedCheck = z.infer<typeof statedCheck>;
export type Statement = z.infer<typeof statement>;
export type Predicate = Statement["predicate"];
export type EnvelopeLine = z.infer<typeof envelopeLine>;
export type ConsistencyProof = z.infer<typeof consistencyProof>;
