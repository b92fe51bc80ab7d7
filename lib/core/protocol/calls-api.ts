// A tool call as any language can send it, for the portal to price.
import { z } from "zod";
import { UNNAMED_AGENT } from "./base-pack";
import type { JsonBody } from "./check-batch";
import { checkInput, checkStorable, invalidField } from "./check-input";
import { callKey, spendFlag } from "./engine-wire";
import { type ExactObject, parseExact } from "./exact-json";
import { typedText } from "./fields";
import { limits } from "./limits";

/** Both go into the agent's id, which has `limits.idCharacters`. */
const AGENT_CHARACTERS = 40;
const SESSION_CHARACTERS = 200;

const hint = z.boolean().nullish();

export const toolCall = z.strictObject({
  tool: typedText(limits.idCharacters).describe(
    "The tool's name. `Bash`, with a `command`, is a shell.",
  ),
  input: z
    .record(z.string(), z.unknown())
    .describe("Its arguments. An approval is bound to them, and numbers keep their spelling."),
  session: typedText(SESSION_CHARACTERS).describe(
    "One conversation or run of the agent. Budgets are counted for each.",
  ),
  agent: typedText(AGENT_CHARACTERS)
    .regex(/^[^/]*$/, { error: "must not contain a slash" })
    .nullish()
    .describe(`The kind of agent, such as \`support-bot\`. It is \`${UNNAMED_AGENT}\` by default.`),
  annotations: z
    .looseObject({
      readOnlyHint: hint.describe("Only `false` is believed."),
      destructiveHint: hint.describe("Only `true` is believed."),
      openWorldHint: hint.describe("Only `true` is believed."),
    })
    .nullish()
    .describe(
      "Marks it as an MCP tool, even if empty, which is priced by its name and arguments in " +
        "place of being held as unknown. The hints themselves can only raise that price.",
    ),
  key: callKey,
  wait: z
    .number()
    .min(0)
    .nullish()
    .describe(
      "For how many seconds the caller would wait. The hold lasts a minute longer, within the " +
        "policy's `hold_seconds`, which is also the default. The reply itself comes at once.",
    ),
  heartbeat: z
    .boolean()
    .nullish()
    .describe(
      "If true, the hold ends after a minute without a heartbeat, so that it does not outlive " +
        "a caller that was killed while it waited.",
    ),
  spend: spendFlag,
  hold_reason: typedText(limits.reasonCharacters)
    .nullish()
    .describe("Asks for a person, whatever else the policy allows, and tells them why."),
});

export type ReceivedCall = z.infer<typeof toolCall> & {
  /** `input`, with its numbers as they were spelled. */
  exactInput: ExactObject;
};

/** The text of `input` is checked later, since what cannot be stored may go as an excerpt. */
export function checkCall({ value, text }: JsonBody): ReceivedCall {
  checkInput(toolCall, value);
  // A parsed copy would have lost any argument named `__proto__`.
  const call = value as z.infer<typeof toolCall>;
  checkStorable({ ...call, input: null }, [], limits.envelopeDepth - 1);
  if (isDeeperThan(call.input, limits.envelopeDepth - 1)) {
    throw invalidField(["input"], `is nested deeper than ${limits.envelopeDepth - 1} levels`);
  }
  return { ...call, exactInput: (parseExact(text) as { input: ExactObject }).input };
}

function isDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((member) => isDeeperThan(member, levels - 1));
}
