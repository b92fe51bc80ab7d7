import { z } from "zod";
import { httpUrl, typedText } from "./fields";
import { helloBody } from "./gate-records";
import { limits } from "./limits";
import { environments, knownEnvironment } from "./normalise";

const text = z.string();
const optionalText = text.nullable();
const purpose = z.enum(["agent", "gate"]);
const member = z.object({ id: text, email: text });

export const newGateBody = z
  .strictObject({
    name: typedText(limits.nameCharacters).trim(),
    environment: text
      .transform((spelling) => knownEnvironment(spelling) ?? spelling)
      .pipe(z.enum(environments))
      .nullish(),
    core_url: httpUrl.nullish(),
    workstation: z.boolean().nullish(),
  })
  .refine((gate) => !(gate.workstation && gate.environment), {
    path: ["environment"],
    error: "must be left out for a workstation",
  });

export const gateSecrets = z.object({ id: text, gate_token: text, evidence_signing_key: text });

export const newRegistrationTokenBody = z.strictObject({
  purpose: purpose.nullish(),
  member: text.nullish(),
});
export const newRegistrationToken = z.object({ id: text, token: text, expires_at: text });

export const refusalItem = z.object({
  route: text,
  code: text,
  detail: text,
  address: text,
  count: z.int(),
  last_at: text,
});

export const gateItem = z.object({
  id: text,
  name: text,
  label: text.describe(
    "The name to show. If it could be taken for that of another gate in use, the end of the id follows it.",
  ),
  environment: optionalText,
  core_url: optionalText,
  workstation: z.boolean(),
  token_stub: text,
  created_at: text,
  rotated_at: optionalText,
  revoked_at: optionalText,
  last_heard_at: optionalText,
  last_polled_at: optionalText,
  pending: z.int(),
  refusals: z.array(refusalItem),
});

const agentItem = z.object({
  id: text,
  registration_token: text,
  member,
  purpose,
  token_stub: text,
  created_at: text,
  expires_at: text,
  last_used_at: optionalText,
  /**
   * When the agent itself first asked the built-in engine. A test decision by `connect` does not
   * count.
   */
  first_call_at: optionalText,
  hello: helloBody.nullable(),
});

export const gateDetail = gateItem.extend({
  agents: z.array(agentItem),
  registration_tokens: z.array(
    z.object({ id: text, member, purpose, token_stub: text, expires_at: text }),
  ),
});

export const clientFacts = z.object({ url: text, sha256: text });

export type ClientFacts = z.infer<typeof clientFacts>;
export type NewGate = z.infer<typeof newGateBody>;
export type GateSecrets = z.infer<typeof gateSecrets>;
export type NewRegistrationToken = z.infer<typeof newRegistrationToken>;
export type RefusalItem = z.infer<typeof refusalItem>;
export type GateItem = z.infer<typeof gateItem>;
export type AgentItem = z.infer<typeof agentItem>;
export type GateDetail = z.infer<typeof gateDetail>;
