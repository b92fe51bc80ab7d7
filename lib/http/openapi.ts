import { z } from "zod";
import { errorStatuses } from "@/lib/base/errors";
import { grantOf } from "@/lib/protocol/permissions";
import type { Route } from "./route";

const SECURITY_SCHEMES = {
  gateToken: { type: "http", scheme: "bearer", description: "A gate's token, rfx_gate_…" },
  timestamp: { type: "apiKey", in: "header", name: "X-Reeflex-Timestamp", description: "Seconds since 1970, within 300 of the server's." },
  signature: { type: "apiKey", in: "header", name: "X-Reeflex-Signature", description: "hmac-sha256= and the hex HMAC of the timestamp, a full stop, a newline and the body." },
  oneTimeToken: { type: "http", scheme: "bearer", description: "A one-time token, rfx_reg_…" },
  agentCredential: { type: "http", scheme: "bearer", description: "An agent's credential, rfx_ac_…" },
  apiToken: { type: "http", scheme: "bearer", description: "A personal API token, hp_…" },
  session: { type: "apiKey", in: "cookie", name: "next-auth.session-token", description: "Its name starts with __Secure- over https. A write also needs the portal's Origin." },
};

const refusal = z.object({ detail: z.string(), code: z.enum(Object.keys(errorStatuses)) });
const engineRefusal = z.object({ error: z.string(), detail: z.string().optional(), decision: z.literal("deny").optional(), reason: z.string().optional() });

export function openApiDocument(routes: Route[], url: string): Record<string, unknown> {
  const paths: Record<string, Record<string, unknown>> = {};
  for (const route of routes) (paths[route.path] ??= {})[route.method.toLowerCase()] = operationOf(route);
  return {
    openapi: "3.1.0",
    info: { title: "Holdpoint", version: "1" },
    servers: [{ url }],
    paths,
    components: { securitySchemes: SECURITY_SCHEMES, schemas: { Refusal: schemaOf(refusal, "output"), EngineRefusal: schemaOf(engineRefusal, "output") } },
  };
}

function operationOf(route: Route): object {
  const { summary, path, query, body, reply, status = 200, permission } = route;
  const { properties = {}, required = [] } = query ? schemaOf(query, "input") : {};
  return {
    summary,
    description: permission && `Roles: ${grantOf(permission).roles.join(", ")}.`,
    security: securityOf(route),
    parameters: [
      ...[...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({ name, in: "path", required: true, schema: { type: "string" } })),
      ...Object.entries(properties).map(([name, schema]) => ({ name, in: "query", required: required.includes(name), schema })),
    ],
    requestBody: body && { required: true, content: { "application/json": { schema: schemaOf(body, "input") } } },
    responses: {
      [status]: { description: "Done", content: typeof reply === "string" ? { [reply]: { schema: { type: "string" } } } : { "application/json": { schema: schemaOf(reply, "output") } } },
      default: { description: "Refused", content: { "application/json": { schema: { $ref: `#/components/schemas/${path.startsWith("/v1/") ? "EngineRefusal" : "Refusal"}` } } } },
    },
  };
}

function securityOf({ credential, permission }: Route): Record<string, string[]>[] {
  const scopes = (permission && grantOf(permission).scopes) ?? [];
  const [engine, person] = [[{ gateToken: [] }, { agentCredential: [] }], [{ session: [] }, ...scopes.map((scope) => ({ apiToken: [scope] }))]] as [Record<string, string[]>[], Record<string, string[]>[]];
  const byCredential: Record<Route["credential"], Record<string, string[]>[]> = {
    none: [],
    gate: [{ gateToken: [] }],
    signed_gate: [{ gateToken: [], timestamp: [], signature: [] }],
    engine,
    one_time_token: [{ oneTimeToken: [] }],
    agent: [{ agentCredential: [] }],
    person,
    person_or_engine: [...person, ...engine],
  };
  return byCredential[credential];
}

/** Replies may gain fields, so their schemas are left open. */
function schemaOf(schema: z.ZodType, io: "input" | "output"): z.core.JSONSchema.BaseSchema {
  const override = ({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void => {
    if (io === "output" && jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
  };
  return { ...z.toJSONSchema(schema, { io, override }), $schema: undefined };
}
