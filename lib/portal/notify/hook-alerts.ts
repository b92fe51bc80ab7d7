import type { Entry } from "@/lib/core/protocol/entries";
import { agentTitle } from "@/lib/core/wording/connect-words";
import { hookChangeSentence } from "@/lib/core/wording/coverage-words";
import type { Alert } from "./message";

type HookChange = Entry<"agent.hook_lost" | "agent.hook_restored">;

export function hookLostAlert(entry: HookChange): Alert {
  const { kind, machine, state } = entry.data.reported;
  const change = state === "off" ? "switched off" : "removed";
  return {
    ...sharedParts(entry),
    title: `Hook ${change}: ${agentTitle(kind)} on ${machine}`,
    text:
      `${hookChangeSentence(entry.data)} Until that is mended, the agent may act unasked and ` +
      "unrecorded. On that machine, holdpoint doctor says what to do.",
  };
}

/** A program can close what it opened for the loss. People see it on the Agents page. */
export function hookRestoredAlert(entry: HookChange): Alert {
  return {
    ...sharedParts(entry),
    title: "Hook restored",
    text: hookChangeSentence(entry.data),
    isOnlyForPrograms: true,
  };
}

function sharedParts({ type, data }: HookChange): Omit<Alert, "title" | "text"> {
  return {
    event: type,
    data,
    source: data.agent,
    members: [data.member.id],
    link: { text: "Open the agent", path: `/app/agents?q=${data.agent}` },
  };
}
