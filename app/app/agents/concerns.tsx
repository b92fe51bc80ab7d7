import type { ReactNode } from "react";
import type { Tone } from "@/components/ui/badge";
import { Ago } from "@/components/ui/time";
import { listed } from "@/lib/core/base/numbers";
import type { AgentReport, Concern, ConnectedAgent } from "@/lib/core/protocol/agents-api";
import { agentTitle } from "@/lib/core/wording/connect-words";

interface Worded {
  name: string;
  tone: Tone;
  words: ReactNode;
}

const DOCTOR = <code className="text-xs">holdpoint doctor</code>;
const UPDATE = <code className="text-xs">holdpoint update</code>;

const WORDS: Record<Concern, (reported: AgentReport | null) => Worded> = {
  hook_lost: (reported) => ({
    name: reported?.hook === "off" ? "Hook switched off" : "Hook removed",
    tone: "risk",
    words: (
      <>
        Reported {reported?.lost_at && <Ago at={reported.lost_at} />}. It may act unasked. On that
        machine, {DOCTOR} says what to do.
      </>
    ),
  }),
  faulty: (reported) => ({
    name: reported?.hook === "none" ? "No hook found" : "Needs mending",
    tone: "urgent",
    words: <>On that machine, {DOCTOR} says what to do.</>,
  }),
  unhooked: (reported) => ({
    name: "Others have no hook",
    tone: "urgent",
    words: `Installed there and not governed: ${listed((reported?.unhooked ?? []).map(agentTitle), "and")}.`,
  }),
  behind: () => ({
    name: "Behind",
    tone: "urgent",
    words: <>On that machine, {UPDATE} fetches the portal’s client.</>,
  }),
  other_build: () => ({
    name: "Another build",
    tone: "neutral",
    words: <>This portal has no record of that client. {UPDATE} fetches its own.</>,
  }),
  unreported: () => ({
    name: "No report",
    tone: "neutral",
    words:
      "Its client is too old to report, is not Holdpoint’s, or takes its credential from the " +
      "environment. A new connect line mends that.",
  }),
};

const SILENT: Worded = {
  name: "Silent",
  tone: "neutral",
  words: "No call for a week or more. That does not say whether it has been in use.",
};

export function concernsOf({ concerns, reported, silent }: ConnectedAgent): Worded[] {
  // Doctor's problem with a lost hook is that it is lost.
  const shown = concerns.filter((one) => one !== "faulty" || !concerns.includes("hook_lost"));
  return [...shown.map((concern) => WORDS[concern](reported)), ...(silent ? [SILENT] : [])];
}
