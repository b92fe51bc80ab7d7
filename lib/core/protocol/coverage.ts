// Which agents have a hook, as the log records it. All under `reported` is the machine's word.
import { z } from "zod";

const text = z.string();

/**
 * A `faulty` hook runs, but needs mending. One that is `off` is still in the settings, and the agent
 * would not run it. `removed` is for an agent that was connected there, and `none` for one that is
 * installed and never was.
 */
export const hookStates = ["sound", "faulty", "off", "removed", "none"] as const;
export const surveySources = ["connect", "hook", "doctor"] as const;

const aboutAgent = { agent: text, gate: text, member: z.object({ id: text, email: text }) };

/** `agent` is the credential that reported. It is logged only when it differs from its last. */
export const loggedSurvey = z.object({
  ...aboutAgent,
  source: z.enum(surveySources),
  reported: z.object({
    machine: text,
    /** `build` is the SHA-256 of the client's file. */
    client: z.object({ version: text, build: text }),
    hooks: z.array(z.object({ kind: text, state: z.enum(hookStates) })),
  }),
});

/** `agent` is the credential whose hook it is, and `seen_by` the one that reported. */
export const loggedHookChange = z.object({
  ...aboutAgent,
  seen_by: text,
  reported: z.object({
    kind: text,
    machine: text,
    state: z.enum(hookStates),
    source: z.enum(surveySources),
  }),
});

export type HookState = (typeof hookStates)[number];
export type SurveySource = (typeof surveySources)[number];
export type LoggedSurvey = z.infer<typeof loggedSurvey>;
export type LoggedHookChange = z.infer<typeof loggedHookChange>;
