// What a machine says of its hooks. Nothing checks it, so it is worded as a report.
import { listed } from "@/lib/core/base/numbers";
import type { HookState, LoggedHookChange, LoggedSurvey } from "@/lib/core/protocol/coverage";
import { agentTitle } from "./connect-words";

/** Each follows an agent's title. */
const STATES: Record<HookState, string> = {
  sound: "has its hook",
  faulty: "has a hook that needs mending",
  off: "has its hook switched off",
  removed: "has had its hook removed",
  none: "has no hook",
};

function hookWords({ kind, state }: { kind: string; state: HookState }): string {
  return `${agentTitle(kind)} ${STATES[state]}`;
}

export function surveySentence({ member, reported }: LoggedSurvey): string {
  const { machine, client, hooks } = reported;
  const facts = [`its client is ${client.version}`, ...hooks.map(hookWords)];
  return `The machine “${machine}” of ${member.email} reported that ${listed(facts, "and")}.`;
}

export function hookChangeSentence({ member, reported }: LoggedHookChange, more = ""): string {
  const machine = `The machine “${reported.machine}” of ${member.email}`;
  return `${machine} reported that ${hookWords(reported)}${more}.`;
}
