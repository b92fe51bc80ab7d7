import { limits } from "@/lib/core/protocol/limits";
import { grantOf } from "@/lib/core/protocol/permissions";
import type { Described } from "./operation";

type Ways = Record<string, string[]>[];

export const SECURITY_SCHEMES = {
  gateToken: { type: "http", scheme: "bearer", description: "A gate's token, rfx_gate_…" },
  timestamp: {
    type: "apiKey",
    in: "header",
    name: "X-Reeflex-Timestamp",
    description: `Seconds since 1970, within ${limits.clockSkewSeconds} of the server's.`,
  },
  signature: {
    type: "apiKey",
    in: "header",
    name: "X-Reeflex-Signature",
    description:
      "hmac-sha256= and the hex HMAC of the timestamp, a full stop, a newline and the " +
      "body, keyed with the 32 bytes behind the gate's signing key.",
  },
  oneTimeToken: { type: "http", scheme: "bearer", description: "A one-time token, rfx_reg_…" },
  agentCredential: {
    type: "http",
    scheme: "bearer",
    description: "An agent's credential, rfx_ac_…",
  },
  apiToken: {
    type: "http",
    scheme: "bearer",
    description: "A personal API token, hp_…, with the scope that the operation names.",
  },
  session: {
    type: "apiKey",
    in: "cookie",
    name: "next-auth.session-token",
    description:
      "Its name starts with __Secure- over https. A POST also needs an Origin header that is the portal's own.",
  },
  metricsToken: {
    type: "http",
    scheme: "bearer",
    description: "The value of HOLDPOINT_METRICS_TOKEN.",
  },
};

/** Any one of the ways will do, and each needs all of its schemes. */
export function securityOf({ credential, permission }: Described): Ways {
  const scopes = (permission && grantOf(permission).scopes) ?? [];
  const engine: Ways = [{ gateToken: [] }, { agentCredential: [] }];
  const person: Ways = [{ session: [] }, ...scopes.map((scope) => ({ apiToken: [scope] }))];
  const byCredential: Record<Described["credential"], Ways> = {
    none: [],
    gate: [{ gateToken: [] }],
    signed_gate: [{ gateToken: [], timestamp: [], signature: [] }],
    engine,
    one_time_token: [{ oneTimeToken: [] }],
    agent: [{ agentCredential: [] }],
    person,
    person_or_engine: [...person, ...engine],
    metrics_token: [{ metricsToken: [] }],
  };
  return byCredential[credential];
}
