import { z } from "zod";
import { grantOf } from "@/lib/core/protocol/permissions";
import { policyFile } from "@/lib/core/protocol/policy-file";
import type { Route } from "../route";
import { parametersOf } from "./parameters";
import { refusalsOf } from "./refusals";
import type { Schemas } from "./schemas";
import { securityOf } from "./security";

export interface Described extends Omit<Route, "run" | "credential"> {
  credential: Route["credential"] | "metrics_token";
}

const SUCCESSES = {
  200: "Done.",
  201: "Created.",
  202: "Accepted. The work goes on after this reply.",
};

export function operationOf(route: Described, schemas: Schemas): object {
  const { summary, body, reply, status = 200, permission } = route;
  return {
    operationId: operationIdOf(route),
    summary,
    description: permission && `For the roles ${grantOf(permission).roles.join(", ")}.`,
    security: securityOf(route),
    parameters: parametersOf(route, schemas),
    // No body at all counts as `{}`.
    requestBody: body && {
      required: !body.safeParse({}).success,
      content: { "application/json": { schema: schemas.ofRequest(body) } },
    },
    responses: {
      ...(!(reply instanceof z.ZodNever) && {
        [status]: { description: SUCCESSES[status], content: contentOf(reply, schemas) },
      }),
      ...refusalsOf(route),
    },
  };
}

/**
 * `POST /api/v1/inbox/{id}/decision` is `postInboxByIdDecision`, and `GET /v1/holds` is
 * `getEngineHolds`.
 */
function operationIdOf({ method, path }: Described): string {
  const words =
    path
      .replace(/^\/api\/v1/, "")
      .replace(/^\/v1/, "engine")
      .replaceAll("{", "by ")
      .match(/[a-z0-9]+/g) ?? [];
  return (
    method.toLowerCase() +
    words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join("")
  );
}

function contentOf(reply: Described["reply"], schemas: Schemas): object {
  if (typeof reply !== "string") return { "application/json": { schema: schemas.ofReply(reply) } };
  // The one download in JSON is the policy's file.
  if (reply === "application/json") return { [reply]: { schema: schemas.ofRequest(policyFile) } };
  return { [reply]: { schema: { type: "string", contentMediaType: reply } } };
}
