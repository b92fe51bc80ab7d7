import { z } from "zod";
import { failModes } from "./fail-modes";
import { httpUrl, typedText } from "./fields";
import { helloBody } from "./gate-records";
import { limits } from "./limits";
import { environments, knownEnvironment } from "./normalise";

const text = z.string();
const optionalText = text.nullable();
const purpose = z
  .enum(["agent", "gate"])
  .describe("With `gate`, spending the one-time token also delivers the gate's own secrets.");
const member = z.object({ id: text, email: text }).describe("The member whose agent it is.");

export const newGateBody = z
  .strictObject({
    name: typedText(limits.nameCharacters).trim(),
    environment: text
      .transform((spelling) => knownEnvironment(spelling) ?? spelling)
      .pipe(z.enum(environments))
      .nullish()
      .describe("The mildest environment that its actions can count as."),
    core_url: httpUrl
      .nullish()
      .describe("The gate's own engine. With none, its agents ask this portal."),
    workstation: z
      .boolean()
      .nullish()
      .describe("If true, a confined action counts as dev, and all others as production."),
  })
  .refine((gate) => !(gate.workstation && gate.environment), {
    path: ["environment"],
    error: "must be left out for a workstation",
  });

export const gateSecrets = z.object({
  id: text,
  gate_token: text.describe("The gate's bearer token."),
  evidence_signing_key: text.describe("The key with which the gate signs its batches."),
});

export const newRegistrationTokenBody = z.strictObject({
  purpose: purpose
    .nullish()
    .describe(
      "`agent` if left out. With `gate`, spending it also delivers the gate's own secrets.",
    ),
  member: text
    .nullish()
    .describe("The id or email of the member whose agent it connects. The caller if left out."),
});
export const newRegistrationToken = z.object({
  id: text,
  token: text.describe("The one-time token, which is shown only here."),
  expires_at: text.describe("When it stops working."),
});

export const refusalItem = z.object({
  route: text.describe("The route that refused."),
  code: text.describe("The refusal's stable code."),
  detail: text.describe("What the latest request was told."),
  address: text.describe("The address that the latest came from."),
  count: z
    .int()
    .describe(
      "How many requests were refused with this route and code. `invalid_token` is counted apart for each cause.",
    ),
  last_at: text.describe("When the latest was refused."),
});

export const gateItem = z.object({
  id: text,
  name: text,
  label: text.describe(
    "The name to show. If it could be taken for that of another gate in use, the end of the id follows it.",
  ),
  environment: optionalText.describe(
    "The mildest environment that its actions can count as, if it has one.",
  ),
  core_url: optionalText.describe("The gate's own engine, or null if its agents ask this portal."),
  workstation: z
    .boolean()
    .describe("If true, a confined action counts as dev, and all others as production."),
  fail_mode: z
    .enum(failModes)
    .nullable()
    .describe("What its agents may do in an outage. Null if each machine chooses."),
  takes_codes: z.boolean().describe("Whether members may connect their agents to it by a code."),
  token_stub: text.describe("Enough of its token to tell it from others."),
  created_at: text,
  rotated_at: optionalText.describe("When its secrets were last replaced."),
  revoked_at: optionalText.describe("When it was revoked, or null while it is in use."),
  last_heard_at: optionalText.describe("About when its last request came."),
  last_polled_at: optionalText.describe("About when it last asked for outcomes."),
  pending: z
    .int()
    .describe("How many of its holds are pending. For a developer, only their own count."),
  refusals: z
    .array(refusalItem)
    .describe("Its refused requests of the last 7 days, newest first. Empty for a developer."),
});

export const agentItem = z.object({
  id: text,
  registration_token: text.describe("The id of the one-time token that connected it."),
  member,
  purpose,
  kind: optionalText.describe("Which agent it is, such as `claude-code`, if its machine said."),
  machine: optionalText.describe("The name that its machine gave itself, if any."),
  token_stub: text.describe("Enough of its credential to tell it from others."),
  created_at: text,
  expires_at: text.describe("When its credential stops working."),
  last_used_at: optionalText,
  first_call_at: optionalText.describe(
    "When the agent itself first asked the built-in engine. " +
      "A test decision by `connect` does not count.",
  ),
  hello: helloBody.nullable().describe("The agent's own report of its first decision."),
});

export const gateDetail = gateItem.extend({
  agents: z.array(agentItem).describe("Its connected agents. A developer sees only their own."),
  stopped_sessions: z
    .array(
      z.object({
        session: text.describe("The envelope's `agent.session_id`."),
        by: text.describe("Who stopped it."),
        time: text.describe("When they did."),
        reason: text.describe("The reason that they gave."),
      }),
    )
    .describe("Its sessions that are stopped, newest first. Empty for a developer."),
  registration_tokens: z
    .array(
      z.object({
        id: text,
        member,
        purpose,
        token_stub: text.describe("Enough of the token to tell it from others."),
        expires_at: text.describe("When it stops working."),
      }),
    )
    .describe("Its unspent one-time tokens. A developer sees only their own."),
});

export const clientFacts = z.object({
  url: text.describe("The address of the one-file client."),
  sha256: text.describe("The one-file client's SHA-256, in hex."),
  package: z
    .object({
      url: text.describe("The address for `npm install`. It changes whenever the package does."),
      sha256: text.describe("The package's SHA-256, in hex."),
    })
    .describe("The SDK and the agent's commands, as an npm package with no dependencies."),
  python: z
    .object({
      url: text.describe("The file's address."),
      sha256: text.describe("The file's SHA-256, in hex."),
    })
    .describe("The Python client, one file that needs only the standard library."),
});

export type ClientFacts = z.infer<typeof clientFacts>;
export type NewGate = z.infer<typeof newGateBody>;
export type GateSecrets = z.infer<typeof gateSecrets>;
export type NewRegistrationToken = z.infer<typeof newRegistrationToken>;
export type RefusalItem = z.infer<typeof refusalItem>;
export type GateItem = z.infer<typeof gateItem>;
export type AgentItem = z.infer<typeof agentItem>;
export type GateDetail = z.infer<typeof gateDetail>;
