// Exit 2 blocks an action in every agent. Most run it after a crash, an exit 1 or a timeout.
import { writeSync } from "node:fs";
import { reportIfDue } from "@/lib/agent/coverage/report-if-due";
import { outcomeOf } from "@/lib/agent/sdk/outcome";
import type { Fields, OwnPrompt } from "@/lib/core/agents/adapter";
import { agentNames, findAgent, guestOf } from "@/lib/core/agents/registry";
import { messageOf, OperatorError } from "@/lib/core/base/errors";
import { watchAgent } from "./agent-process";
import { forgetApprovedCall, noteApprovedCall, takeApprovedCall } from "./approved-call";
import { noteOutcome } from "./awaited-call";
import { endWithin, SPARE_SECONDS } from "./deadline";
import { governCall, type Governed, type HookRun } from "./govern-call";
import { noteOwnHook, reachesOwnHook } from "./guest";
import { machine } from "./machine";
import { hookWaitSeconds } from "./max-wait";
import { readEvent } from "./read-event";

const BLOCK = 2;

export async function runHook(
  name: string | undefined,
  credentials: string | undefined,
  clientFile: string,
): Promise<never> {
  // Node would exit 0 if it ran out of things to wait for.
  process.exitCode = BLOCK;
  process.on("uncaughtException", () => process.exit(BLOCK));
  const owner = findAgent(name);
  let agent = owner;
  const govern = async (): Promise<Governed> => {
    if (!owner) {
      throw new OperatorError(`The hook must be told its agent: ${agentNames.join(" or ")}.`);
    }
    const agentWatch = watchAgent();
    const event = await readEvent();
    agent = guestOf(owner, event, machine) ?? owner;
    if (agent.results.isAfter(event)) {
      return (await import("./report-result")).runAfterHook(name, credentials, event);
    }
    return governEvent({ event, agent, owner, agentWatch, credentials, clientFile });
  };
  const { outcome, approval } = await govern().catch(failure);
  const { mayRun, message } = outcome;
  // A reviewer's words reach a terminal. The tables that mark hidden characters are loaded only
  // when there may be one.
  const line =
    /^[ -~]*$/.test(message) && !message.includes("  ")
      ? message
      : (await import("@/lib/core/wording/terminal-line")).terminalLine(message);
  writeSync(2, `${agent?.hook.errorLine?.(line) ?? line}\n`);
  if (!agent) process.exit(BLOCK);
  if (outcome.status === "pending" && agent.hook.deferral) {
    writeSync(1, agent.hook.deferral.answer(line));
    process.exit(0);
  }
  const isShown = !mayRun || approval !== "none" || outcome.copyNotice !== undefined;
  const output = agent.hook.answer({ mayRun, line, approval, isShown });
  if (output !== "") writeSync(1, output);
  process.exit(mayRun ? 0 : BLOCK);
}

/** An agent may ask its hooks about one call several times, and a person is to be asked once. */
async function governEvent(run: HookRun): Promise<Governed> {
  const { event, agent, owner } = run;
  const isGuest = agent !== owner;
  if (isGuest || !agent.hook.blocksOnTimeout) await endWithin(hookWaitSeconds() + SPARE_SECONDS);
  const { ownPrompt } = agent.hook;
  if (owner.hook.ownPrompt?.isPrompt(event)) return answerPrompt(ownPrompt, event);
  const identity = ownPrompt?.identify(event);
  if (identity) await forgetApprovedCall(identity);

  const call = agent.hook.readCall(event, machine);
  if (agent.hook.guest && !isGuest) noteOwnHook(agent, event, call);
  if (isGuest && (await reachesOwnHook(agent, event, call))) {
    const passedOn = passed(`Holdpoint checks this action in ${agent.title}'s own hook.`);
    noteOutcome({ ...run, call }, passedOn.outcome);
    return passedOn;
  }
  if (call.repeats && (await takeApprovedCall(call.repeats))) {
    return passed("This is a part of a call that an approval or a grant has just allowed.");
  }

  const reporting = reportIfDue(owner.name, run.credentials, call);
  const governed = await governCall(call, run).finally(() => reporting);
  noteOutcome({ ...run, call }, governed.outcome);
  if (identity && governed.approval === "whole") await noteApprovedCall(identity);
  if (call.foretells && governed.approval !== "none") await noteApprovedCall(call.foretells);
  return governed;
}

function failure(error: unknown): Governed {
  return { outcome: outcomeOf("failed", messageOf(error)), approval: "none" };
}

function passed(message: string): Governed {
  return { outcome: { ...outcomeOf("allowed", message), message }, approval: "none" };
}

/**
 * The agent is about to ask the developer about a call that the hook has let through. A guest may
 * bring its host's question, and have none of its own.
 */
async function answerPrompt(prompt: OwnPrompt | undefined, event: Fields): Promise<never> {
  const identity = prompt?.identify(event);
  if (prompt && identity && (await takeApprovedCall(identity).catch(() => false))) {
    writeSync(1, prompt.granted);
  }
  process.exit(0);
}
