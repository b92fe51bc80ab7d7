import { z } from "zod";
import { attestationItem } from "@/lib/core/protocol/attestations-api";
import { deliveryItem } from "@/lib/core/protocol/channels-api";
import { wireHold } from "@/lib/core/protocol/engine-wire";
import { envelopeSchema } from "@/lib/core/protocol/envelope-schema";
import { timeText } from "@/lib/core/protocol/fields";
import { gateItem, gateSecrets } from "@/lib/core/protocol/gates-api";
import { actionView, decisionItem, holdItem } from "@/lib/core/protocol/inbox-api";
import { done } from "@/lib/core/protocol/lists";
import { entryItem, logSummary } from "@/lib/core/protocol/log-api";
import { memberItem } from "@/lib/core/protocol/people-api";
import { policyFile } from "@/lib/core/protocol/policy-file";
import { ruleItem } from "@/lib/core/protocol/rules-api";
import { segments } from "@/lib/core/protocol/segments";
import { taskDetail } from "@/lib/core/protocol/tasks-api";

export type JsonSchema = z.core.JSONSchema.BaseSchema;

type Direction = "input" | "output";

/** What several routes share gets a name, so that a generated client has one type for it. */
const SHARED: Record<Direction, Record<string, z.ZodType>> = {
  input: { Envelope: envelopeSchema, PolicyFile: policyFile },
  output: {
    Action: actionView,
    ApprovalRule: ruleItem,
    Attestation: attestationItem,
    Decision: decisionItem,
    Delivery: deliveryItem,
    Done: done,
    EngineHold: wireHold,
    Entry: entryItem,
    Gate: gateItem,
    GateSecrets: gateSecrets,
    Hold: holdItem,
    Log: logSummary,
    Member: memberItem,
    Segments: segments,
    Task: taskDetail,
  },
};

/** The portal writes these fields. An agent's own `decided_at` is kept as it was sent. */
const TIME_FIELD = /^(?!decided_at$)(\w+_(at|ts|time)|time|timestamp)$/;

/**
 * Turns zod's schemas into JSON Schema, and collects the named ones for the document's components.
 */
export class Schemas {
  readonly named: Record<string, JsonSchema> = {};

  ofRequest(schema: z.ZodType): JsonSchema {
    return this.#convert(schema, "input");
  }

  ofReply(schema: z.ZodType): JsonSchema {
    return this.#convert(schema, "output");
  }

  /** Returns the reference to it. */
  name(name: string, schema: z.ZodType): JsonSchema {
    this.named[name] = this.ofReply(schema);
    return referenceTo(name);
  }

  #convert(schema: z.ZodType, io: Direction): JsonSchema {
    const override = ({
      zodSchema,
      jsonSchema,
    }: {
      zodSchema: unknown;
      jsonSchema: JsonSchema;
    }): void => {
      mend(zodSchema, jsonSchema);
      if (io === "output") mendReply(jsonSchema);
      const shared = Object.entries(SHARED[io]).find(([, one]) => isCopyOf(one, zodSchema));
      if (!shared) return;
      const [name, original] = shared;
      // A field's own description stays beside its reference.
      const description = original === zodSchema ? undefined : jsonSchema.description;
      if (original === zodSchema) this.named[name] = { ...jsonSchema };
      for (const key of Object.keys(jsonSchema)) delete jsonSchema[key];
      Object.assign(jsonSchema, referenceTo(name), description && { description });
    };
    return { ...z.toJSONSchema(schema, { io, override }), $schema: undefined };
  }
}

/** `describe` returns a new schema, which shares the original's definition. */
function isCopyOf(original: z.ZodType, schema: unknown): boolean {
  return schema instanceof z.ZodType && schema.def === original.def;
}

function referenceTo(name: string): JsonSchema {
  return { $ref: `#/components/schemas/${name}` };
}

function mend(source: unknown, schema: JsonSchema): void {
  if (schema.minimum === Number.MIN_SAFE_INTEGER) delete schema.minimum;
  if (schema.maximum === Number.MAX_SAFE_INTEGER) delete schema.maximum;
  if (isCopyOf(timeText, source)) schema.format = "date-time";
  // zod gives its own formats, which JSON Schema lacks, a pattern too.
  if (schema.pattern) delete schema.format;
  // Other spellings of these are taken too, so they are no enum.
  if (source instanceof z.ZodPipe && source.out instanceof z.ZodEnum) {
    schema.examples = source.out.options;
  }
  // A pattern in JSON Schema has no flags, and would refuse capitals that the route takes.
  if (
    source instanceof z.ZodString &&
    source.def.checks?.some(
      ({ _zod: { def } }) =>
        "pattern" in def && def.pattern instanceof RegExp && def.pattern.ignoreCase,
    )
  ) {
    delete schema.pattern;
  }
}

function mendReply(schema: JsonSchema): void {
  // Replies may gain fields, so their schemas are left open.
  if (schema.additionalProperties === false) delete schema.additionalProperties;
  const { properties = {} } = schema;
  for (const [name, field] of Object.entries(properties)) {
    if (TIME_FIELD.test(name) && typeof field === "object") properties[name] = asTime(field);
  }
}

function asTime(field: JsonSchema): JsonSchema {
  if (field.anyOf) return { ...field, anyOf: field.anyOf.map(asTime) };
  return field.type === "string" ? { ...field, format: "date-time" } : field;
}
