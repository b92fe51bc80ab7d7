// What machines report of their agents, and the list of agents that shows it.
import { z } from "zod";
import { hookStates, surveySources } from "./coverage";
import { opaqueId, textUpTo, typedText } from "./fields";
import { agentKind } from "./connect-api";
import { agentItem } from "./gates-api";
import { pageQuery, searchText } from "./lists";
import { SURVEY_LIMITS } from "./survey-limits";

const text = z.string();
const sha256 = text.regex(/^[0-9a-f]{64}$/, { error: "must be 64 lower-case hex digits" });

const client = z.object({
  version: text
    .regex(/^[\w.+-]{1,64}$/, { error: "must be a version such as 1.2.0" })
    .describe("The client's version."),
  build: sha256.describe("The SHA-256 of the client's file."),
});

const finding = z.object({
  status: z.enum(["ok", "note", "problem"]).describe("How the check came out."),
  detail: textUpTo(SURVEY_LIMITS.findingCharacters).describe("What `doctor` printed."),
});

const STATES =
  "`faulty` needs mending, `off` is in the settings and would not run, `removed` is gone from " +
  "where it was connected, and `none` is for an agent that is installed and has no hook.";

const surveyedHook = z.object({
  kind: agentKind.describe("The agent, such as `claude-code`."),
  state: z.enum(hookStates).nullable().describe(`${STATES} Null if the machine cannot tell now.`),
  credential_sha256: sha256
    .optional()
    .describe("The SHA-256 of that agent's credential. Without it, only `none` is taken."),
  client: client.nullish().describe("The client that its hook runs."),
});

export const surveyBody = z.object({
  source: z.enum(surveySources).describe("What made the report."),
  machine: typedText(255).describe("The machine's name. One given at connecting outranks it."),
  client: client.describe("The client of the agent that reports."),
  hooks: z.array(surveyedHook).max(SURVEY_LIMITS.hooks).describe("The agents on the machine."),
  findings: z
    .array(finding)
    .max(SURVEY_LIMITS.findings)
    .optional()
    .describe("What `doctor` found for the agent that reports. It stays out of the log."),
});

export const surveyReceipt = z.object({
  refused: z
    .array(text)
    .describe(
      "Each `credential_sha256` that is not of the caller's member and machine. " +
        "Such an agent must report with its own credential.",
    ),
});

/** The most pressing first. */
export const concerns = [
  "hook_lost",
  "faulty",
  "unhooked",
  "behind",
  "other_build",
  "unreported",
] as const;

export const SILENT_DAYS = 7;

export const agentsQuery = z.object({
  q: searchText,
  gate: opaqueId.optional().describe("Only those of the gate with this id."),
  kind: agentKind.optional().describe("Only those of this kind, such as `claude-code`."),
  show: z
    .enum(["attention", ...concerns, "silent"])
    .optional()
    .describe("Only those with any concern, those with this one, or the silent ones."),
  ...pageQuery,
});

export const connectedAgent = agentItem.extend({
  gate: z.object({ id: text, name: text }).describe("The gate that it is connected to."),
  last_call_at: text.nullable().describe("About when it last asked about an action."),
  silent: z
    .boolean()
    .describe(`It has made no call for ${SILENT_DAYS} days, which says nothing of its hook.`),
  concerns: z
    .array(z.enum(concerns))
    .describe(
      "Why it needs attention. `faulty` also covers a problem that `doctor` found, `unhooked` " +
        "other agents on its machine, and `unreported` a client that is too old to report.",
    ),
  reported: z
    .object({
      at: text.describe("When the machine last reported."),
      hook: z.enum(hookStates).nullable().describe(`${STATES} Null if it could not tell.`),
      lost_at: text.nullable().describe("When the hook was reported as removed or off."),
      client: client
        .extend({
          standing: z
            .enum(["current", "behind", "newer", "other"])
            .describe("Against the portal's client. `other` is a build that it never served."),
        })
        .nullable()
        .describe("The client that its hook runs."),
      unhooked: z.array(text).describe("The kinds of agent on its machine that have no hook."),
      doctor: z
        .object({
          at: text.describe("When it ran."),
          outdated: z.boolean().describe("The hook has changed since, or was connected again."),
          findings: z.array(finding).describe("What it found."),
        })
        .nullable()
        .describe("The last run of `holdpoint doctor` there."),
    })
    .nullable()
    .describe("Its machine's word, which nothing checks. Null if it has never reported."),
});

export type SurveyBody = z.infer<typeof surveyBody>;
export type SurveyedHook = z.infer<typeof surveyedHook>;
export type SurveyReceipt = z.infer<typeof surveyReceipt>;
export type Finding = z.infer<typeof finding>;
export type Concern = (typeof concerns)[number];
export type AgentsQuery = z.infer<typeof agentsQuery>;
export type ConnectedAgent = z.infer<typeof connectedAgent>;
export type AgentReport = NonNullable<ConnectedAgent["reported"]>;
export type ClientStanding = NonNullable<AgentReport["client"]>["standing"];
