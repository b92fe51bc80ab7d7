// Connecting several agents at once, and connecting by a short code, in the manner of RFC 8628.
import { z } from "zod";
import { textUpTo, typedText } from "./fields";
import { connectReply } from "./gate-records";

const text = z.string();

export const agentKind = text.regex(/^[a-z][a-z0-9-]{0,31}$/, {
  error: "must be a name such as claude-code",
});

const agentKinds = z
  .array(agentKind)
  .min(1)
  .max(20)
  .refine((kinds) => new Set(kinds).size === kinds.length, { error: "must name each agent once" })
  .describe("The agents to connect, such as `claude-code`, as their machine names them.");

export const machineBody = z.strictObject({
  machine: typedText(255).describe("The machine's name, which is its own claim."),
  agents: agentKinds,
});

export const machineReply = connectReply
  .pick({ gate: true, core_url: true, portal_url: true })
  .extend({
    credentials: z
      .array(
        z.object({
          agent: text.describe("The agent's name, as it was asked for."),
          token: text.describe("That agent's own credential, which is shown only here."),
        }),
      )
      .describe("One for each agent. They never come with the gate's secrets."),
  });

export const newCode = z.object({
  code: text.describe("What the person types into the portal."),
  url: text.describe("The page on which they type it."),
  token: text.describe("A one-time token, which works only once a person has confirmed the code."),
  expires_in: z.int().describe("For how many seconds the code works."),
  interval: z.int().describe("How many seconds to leave between two requests for its status."),
});

export const codeStatusBody = z.strictObject({
  token: textUpTo(256).describe("The one-time token that came with the code."),
});

export const codeStatus = z.object({
  status: z
    .enum(["pending", "confirmed", "refused", "ended"])
    .describe("`ended` is for a code that has expired, or is not known."),
  confirmed_by: text.nullable().describe("The email of the member whose agents they will be."),
});

export const codeBody = z.strictObject({
  code: typedText(64).describe("The code. Its case, spaces and hyphens do not matter."),
});

export const confirmCodeBody = codeBody.extend({
  gate: textUpTo(256).describe("The id of a gate that takes codes."),
});

export const codeRequest = machineBody
  .extend({
    address: text.describe("The network address from which the machine asked."),
    your_address: text
      .nullable()
      .describe(
        "The network address from which this request came. Null behind a proxy that the portal is not set to trust, where `address` may be that proxy's.",
      ),
    asked_at: text.describe("When the machine asked."),
    expires_at: text.describe("When the code stops working."),
  })
  .strip();

export const codesBody = z.strictObject({
  enabled: z.boolean().describe("Whether members may connect their agents to it by a code."),
});

export type MachineBody = z.infer<typeof machineBody>;
export type MachineReply = z.infer<typeof machineReply>;
export type NewCode = z.infer<typeof newCode>;
export type CodeStatus = z.infer<typeof codeStatus>;
export type CodeRequest = z.infer<typeof codeRequest>;
