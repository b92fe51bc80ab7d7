// Exit 2 blocks an action in every agent. Most run it after a crash, an exit 1 or a timeout.
import { writeSync } from "node:fs";
import type { HeldAction } from "@/lib/agent/sdk/govern";
import { Holdpoint, USUAL_WAIT_SECONDS } from "@/lib/agent/sdk/holdpoint";
import { type Outcome, outcomeOf } from "@/lib/agent/sdk/outcome";
import { sendByNode } from "@/lib/agent/sdk/request";
import type { Envelope } from "@/lib/agent/sdk/wire";
import type { Fields, OwnPrompt, Verdict } from "@/lib/core/agents/adapter";
import { type Agent, agentNames, findAgent, guestOf } from "@/lib/core/agents/registry";
import { messageOf, OperatorError } from "@/lib/core/base/errors";
import { isBrowserTool, pageAfter } from "@/lib/core/pricing/workstation/browser";
import { type ExactObject, parseExact } from "@/lib/core/protocol/exact-json";
import { isRecord } from "@/lib/core/protocol/json-members";
import { type AgentWatch, watchAgent } from "./agent-process";
import { forgetApprovedCall, noteApprovedCall, takeApprovedCall } from "./approved-call";
import { confirmedPage, forgetVisit, noteCall, readVisit } from "./browser-page";
import { startOf } from "./conversation";
import { endWithin, SPARE_SECONDS } from "./deadline";
import { governDeferred, mayDefer } from "./deferred-call";
import { findAccess, maxWaitSeconds } from "./find-access";
import { hasHook } from "./find-hook";
import { keepHold } from "./hold-keeper";
import { interruption } from "./interruption";
import { machine } from "./machine";
import { readShellState, saveShellState } from "./shell-folders";
import { onceWritten } from "./transcript";

const BLOCK = 2;
const INPUT_SECONDS = 5;
const INPUT_MIB = 64;

interface Governed {
  outcome: Outcome;
  approval: Verdict["approval"];
}

interface HookRun {
  /** The agent that makes the call. */
  agent: Agent;
  /** The agent in whose settings this hook stands. */
  owner: Agent;
  agentWatch: AgentWatch;
  credentials: string | undefined;
  clientFile: string;
}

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
    const event = parseEvent(await readInput());
    agent = guestOf(owner, event, machine) ?? owner;
    return governCall(event, { agent, owner, agentWatch, credentials, clientFile });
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
  const isNotable = outcome.copyNotice !== undefined;
  const { exitCode, stdout } = agent.hook.answer({ mayRun, line, approval, isNotable });
  if (stdout !== "") writeSync(1, stdout);
  process.exit(exitCode);
}

function failure(error: unknown): Governed {
  return { outcome: outcomeOf("failed", messageOf(error)), approval: "none" };
}

/** The agent runs both hooks, and a person is to be asked once. */
function leftToOwnHook({ title }: Agent): Governed {
  const message = `Holdpoint checks this action in ${title}'s own hook.`;
  return { outcome: { ...outcomeOf("allowed", message), message }, approval: "none" };
}

function approvedJustNow(): Governed {
  const message = "A person has just approved the call that this is a part of.";
  return { outcome: { ...outcomeOf("allowed", message), message }, approval: "none" };
}

async function governCall(
  event: Fields,
  { agent, owner, agentWatch, credentials, clientFile }: HookRun,
): Promise<Governed> {
  const { ownPrompt, hasLastingShell, readRequest } = agent.hook;
  const waitSeconds = Math.min(maxWaitSeconds() ?? USUAL_WAIT_SECONDS, USUAL_WAIT_SECONDS);
  const isGuest = agent !== owner;
  if (isGuest || !agent.hook.blocksOnTimeout) await endWithin(waitSeconds + SPARE_SECONDS);
  if (ownPrompt?.isPrompt(event)) return answerPrompt(ownPrompt, event);
  const identity = ownPrompt?.identify(event);
  if (identity) await forgetApprovedCall(identity);
  const call = agent.hook.readCall(event, machine);
  const { tool, input, session, holdReason } = call;
  if (isGuest && hasHook(agent.name, call.project ?? call.cwd ?? ".")) return leftToOwnHook(agent);
  if (call.repeats && (await takeApprovedCall(call.repeats))) return approvedJustNow();

  const { options } = findAccess(credentials, owner.name);
  const shell = hasLastingShell ? readShellState(session) : {};
  const usesLastingShell = hasLastingShell && tool === agent.tools.shell;
  const visit = isBrowserTool(tool) ? readVisit(session) : null;
  const nextPage = pageAfter(tool, input, visit?.page ?? null);
  const staysOnPage = nextPage === visit?.page;
  if (isBrowserTool(tool) && !staysOnPage) forgetVisit(session);
  const page = staysOnPage ? await confirmedPage(visit, agent.hook, event) : null;
  const shellFolders = call.shellFolder ? [call.shellFolder] : shell.shellFolders;
  const workingFolders = {
    conversation: { startedAt: startOf(session), page, asksAhead: hasLastingShell },
    cwd: call.cwd,
    project: call.project,
    shellFolders: usesLastingShell && !call.resetsShell ? shellFolders : undefined,
    moves: shell.moves,
  };
  const holdpoint = new Holdpoint({
    ...options,
    ...workingFolders,
    send: agentWatch.guard(options.send ?? sendByNode),
    agent: {
      namespace: agent.name,
      session,
      id: process.env.HOLDPOINT_AGENT_ID || call.role || undefined,
    },
    prompt: () => onceWritten(() => (readRequest ? readRequest(event, machine) : null)),
    protect: [...(options.protect ?? []), clientFile],
    maxWaitSeconds: waitSeconds,
  });
  const { signal: interrupted, watch } = interruption();
  const signal = AbortSignal.any([interrupted, agentWatch.signal]);
  let held: Envelope | null = null;
  const onHold = ({ envelope, decision }: HeldAction): void => {
    held = envelope;
    watch();
    const { isCancelled, progress } = agent.hook;
    agentWatch.start(isCancelled && (() => isCancelled(event, machine)));
    if (progress) writeSync(1, progress(waitingLine(decision.hold_url)));
    if (agent.hook.isKilledOutright) {
      keepHold(decision.hold_id, owner.name, credentials, clientFile);
    }
  };
  const deferred = mayDefer(agent.hook, event, call)
    ? await governDeferred(holdpoint, call, signal)
    : null;
  const outcome =
    deferred?.outcome ?? (await holdpoint.govern({ tool, input, holdReason }, { signal, onHold }));
  if (outcome.mayRun && usesLastingShell && typeof input.command === "string") {
    saveShellState(session, input.command, workingFolders);
  }
  if (outcome.mayRun && nextPage) noteCall(session, nextPage, call.id ?? "", staysOnPage);
  const approval = await approvalOf(outcome, deferred?.held ?? held);
  if (identity && approval === "whole") await noteApprovedCall(identity);
  if (call.foretells && approval !== "none") await noteApprovedCall(call.foretells);
  return { outcome, approval };
}

/** The address reaches a terminal. */
function waitingLine(url: string = ""): string {
  return `Holdpoint is waiting for a person to approve this. ${url.replace(/[^!-~]/g, "")}`;
}

/** @param held The envelope that a reviewer was shown, if the call was held. */
async function approvalOf(
  { approvedBy }: Outcome,
  held: Envelope | null,
): Promise<Verdict["approval"]> {
  if (approvedBy === null) return "none";
  // This module brings node:crypto, which an allowed call should not wait for.
  const { partsNotShown } = await import("@/lib/core/protocol/not-shown");
  return held && partsNotShown(held as ExactObject).length === 0 ? "whole" : "partial";
}

/** The agent is about to ask the developer about a call that the hook has let through. */
async function answerPrompt({ identify, granted }: OwnPrompt, event: Fields): Promise<never> {
  const identity = identify(event);
  if (identity && (await takeApprovedCall(identity).catch(() => false))) writeSync(1, granted);
  process.exit(0);
}

/**
 * Input that never ends must not last until the agent's timeout, which would let the action run.
 */
function readInput(): Promise<string> {
  return new Promise((resolve, reject) => {
    const parts: Buffer[] = [];
    let bytes = 0;
    setTimeout(
      () => reject(new OperatorError(`The hook's input did not arrive within ${INPUT_SECONDS} s.`)),
      INPUT_SECONDS * 1000,
    );
    process.stdin
      .on("error", reject)
      .on("end", () => resolve(Buffer.concat(parts).toString()))
      .on("data", (part: Buffer) => {
        bytes += part.length;
        if (bytes <= INPUT_MIB * 1024 * 1024) parts.push(part);
        else reject(new OperatorError(`The hook's input is larger than ${INPUT_MIB} MiB.`));
      });
  });
}

function parseEvent(given: string): Fields {
  const text = given.replace(/^\uFEFF/, "");
  if (text.trim() === "") {
    throw new OperatorError(
      "The hook was given no input. An agent sends the tool call as JSON on standard input.",
    );
  }
  let event: unknown;
  try {
    event = JSON.parse(text);
  } catch {
    // The parser's message would quote the input.
  }
  // Only a number past 15 digits can change on its way through JSON.parse.
  if (isRecord(event)) {
    return /[:,[]\s*-?[\d.]{16}/.test(text) ? (parseExact(text) as Fields) : event;
  }
  throw new OperatorError("The hook's input is not a JSON object.");
}
