import { z } from "zod";
import { errorStatuses } from "@/lib/core/base/errors";
import type { Described } from "./operation";
import type { Schemas } from "./schemas";

const refusal = z.object({
  detail: z.string().describe("One sentence that names the cause. Its wording may change."),
  code: z.enum(Object.keys(errorStatuses)).describe("A stable code for the cause."),
});

const engineRefusal = z.object({
  error: z
    .enum([...Object.keys(errorStatuses), "invalid_envelope"])
    .describe("A stable code for the cause."),
  detail: z.string().optional().describe("One sentence that names the cause."),
  decision: z
    .literal("deny")
    .optional()
    .describe("From /v1/calls and /v1/decide, so that every failure reads as a denial."),
  reason: z.string().optional().describe("From /v1/calls and /v1/decide, the same as `detail`."),
  rule: z
    .string()
    .optional()
    .describe("From /v1/calls and /v1/decide, `holdpoint.error/` and then `error`."),
});

const KINDS = {
  400: { name: "BadRequest", description: "The request cannot be read." },
  401: {
    name: "Unauthorized",
    description: "The credential or signature is missing or does not work.",
  },
  403: { name: "Forbidden", description: "This caller may not do that." },
  404: { name: "NotFound", description: "There is no such thing, or the caller may not see it." },
  413: { name: "TooLarge", description: "The body is too large." },
  422: { name: "Invalid", description: "A field or parameter is wrong, and the detail names it." },
  428: {
    name: "DetailsWanted",
    description:
      "`details_wanted`: the action would be held, and its envelope set `meta.details_on_request`. Nothing was logged. Send it again without that. With `price_as`, the policy says that its tool is like that built-in one: price it so and set `context.priced_as`, or leave that to the portal.",
  },
  429: { name: "RateLimited", description: "The caller asks too often." },
  503: {
    name: "Unavailable",
    description: "The portal is overloaded, its database is down, or its log refuses to append.",
  },
  default: {
    name: "Refused",
    description:
      "Any other refusal, such as 409 or 410 when the present state forbids it, or 500 for a fault of the portal's.",
  },
};

type Status = keyof typeof KINDS;

const RETRY_AFTER = {
  "Retry-After": {
    description: "Seconds after which the same request may succeed.",
    schema: { type: "integer" },
  },
};

/** The refusals that follow from a route's shape. `default` stands for those that are its own. */
export function refusalsOf({
  path,
  credential,
  permission,
  query,
  body,
  reply,
}: Described): Record<string, object> {
  const isEngine = path.startsWith("/v1/");
  // Whatever is wrong with a request to introspect, the answer is that the credential does not
  // work.
  const checksBody = body && !path.endsWith("/agent/introspect");
  const applies: Record<Status, unknown> = {
    400: checksBody || (isEngine && query),
    401: credential !== "none",
    403: permission || isEngine,
    404: path.includes("{") || path === "/v1/results" || credential === "metrics_token",
    413: checksBody,
    422: !isEngine && (checksBody || query),
    428: path === "/v1/decide",
    429: /gate|engine/.test(credential) || path.endsWith("/agent/survey"),
    503: path !== "/healthz" && credential !== "metrics_token",
    default: true,
  };
  const statuses =
    reply instanceof z.ZodNever
      ? ["403"]
      : Object.entries(applies).flatMap(([status, doesApply]) => (doesApply ? [status] : []));
  return Object.fromEntries(
    statuses.map((status) => [
      status,
      { $ref: `#/components/responses/${isEngine ? "Engine" : ""}${KINDS[status as Status].name}` },
    ]),
  );
}

export function refusalResponses(schemas: Schemas): Record<string, object> {
  const shapes = {
    "": schemas.name("Refusal", refusal),
    Engine: schemas.name("EngineRefusal", engineRefusal),
  };
  const responses: Record<string, object> = {};
  for (const [prefix, schema] of Object.entries(shapes)) {
    for (const [status, { name, description }] of Object.entries(KINDS)) {
      // The engine answers 400 for a wrong field.
      if (prefix && status === "422") continue;
      if (!prefix && status === "428") continue;
      const codes = Object.entries(errorStatuses).flatMap(([code, its]) =>
        (its in KINDS ? String(its) : "default") === status ? [`\`${code}\``] : [],
      );
      responses[prefix + name] = {
        description: prefix ? description : `${description} Codes: ${codes.join(", ")}.`,
        headers: status === "429" || status === "503" ? RETRY_AFTER : undefined,
        content: { "application/json": { schema } },
      };
    }
  }
  return responses;
}
