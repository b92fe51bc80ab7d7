// Asks the portal about a hook's call, with what the hook remembers of the conversation.
import { writeSync } from "node:fs";
import { hasBacklog } from "@/lib/agent/journal";
import type { HeldAction } from "@/lib/agent/sdk/govern";
import { Holdpoint } from "@/lib/agent/sdk/holdpoint";
import type { Outcome } from "@/lib/agent/sdk/outcome";
import { sendByNode } from "@/lib/agent/sdk/request";
import type { Envelope } from "@/lib/agent/sdk/wire";
import type { Fields, HookCall, Verdict } from "@/lib/core/agents/adapter";
import type { Agent } from "@/lib/core/agents/registry";
import { isBrowserTool, pageAfter } from "@/lib/core/pricing/workstation/browser";
import type { ExactObject } from "@/lib/core/protocol/exact-json";
import type { AgentWatch } from "./agent-process";
import { confirmedPage, forgetVisit, noteCall, readVisit } from "./browser-page";
import { startOf } from "./conversation";
import { governDeferred, mayDefer } from "./deferred-call";
import { findAccess } from "./find-access";
import { keepHold } from "./hold-keeper";
import { interruption } from "./interruption";
import { machine } from "./machine";
import { hookWaitSeconds } from "./max-wait";
import { readShellState, saveShellState } from "./shell-folders";
import { onceWritten } from "./transcript";

export interface HookRun {
  event: Fields;
  /** The agent that makes the call. */
  agent: Agent;
  /** The agent in whose settings this hook stands. */
  owner: Agent;
  agentWatch: AgentWatch;
  credentials: string | undefined;
  clientFile: string;
}

export interface Governed {
  outcome: Outcome;
  approval: Verdict["approval"];
}

export async function governCall(call: HookCall, run: HookRun): Promise<Governed> {
  const { event, agent, owner, agentWatch, credentials, clientFile } = run;
  const { hasLastingShell, readRequest } = agent.hook;
  const { tool, input, session } = call;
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
    maxWaitSeconds: hookWaitSeconds(),
  });
  const { outcome, held } = await askPortal(holdpoint, call, run);
  if (outcome.decisionId !== null && hasBacklog(options)) {
    const { sendCourier } = await import("@/lib/agent/journal/courier");
    sendCourier(options, { clientFile, agent: owner.name, credentials });
  }
  if (outcome.mayRun && usesLastingShell && typeof input.command === "string") {
    saveShellState(session, input.command, workingFolders);
  }
  if (outcome.mayRun && nextPage) noteCall(session, nextPage, call.id ?? "", staysOnPage);
  return { outcome, approval: await approvalOf(outcome, held) };
}

/** `held` is the envelope that a reviewer was shown. */
async function askPortal(
  holdpoint: Holdpoint,
  call: HookCall,
  { event, agent, owner, agentWatch, credentials, clientFile }: HookRun,
): Promise<{ outcome: Outcome; held: Envelope | null }> {
  const { signal: interrupted, watch } = interruption();
  const signal = AbortSignal.any([interrupted, agentWatch.signal]);
  if (mayDefer(agent.hook, event, call)) return governDeferred(holdpoint, call, signal);

  const { isKilledOutright, isCancelled, progress } = agent.hook.whileHeld ?? {};
  let held: Envelope | null = null;
  const onHold = ({ envelope, decision }: HeldAction): void => {
    held = envelope;
    watch();
    agentWatch.start(isCancelled && (() => isCancelled(event, machine)));
    if (progress) writeSync(1, progress(waitingLine(decision.hold_url)));
    if (isKilledOutright) keepHold(decision.hold_id, owner.name, credentials, clientFile);
  };
  const { tool, input, holdReason } = call;
  const outcome = await holdpoint.govern({ tool, input, holdReason }, { signal, onHold });
  return { outcome, held };
}

/** The address reaches a terminal. */
function waitingLine(url: string = ""): string {
  return `Holdpoint is waiting for a person to approve this. ${url.replace(/[^!-~]/g, "")}`;
}

async function approvalOf(
  { approvedBy, grant }: Outcome,
  held: Envelope | null,
): Promise<Verdict["approval"]> {
  // The portal gives a grant only for an action that it can show whole, and covers no other.
  if (grant) return "whole";
  if (approvedBy === null) return "none";
  // This module brings node:crypto, which an allowed call should not wait for.
  const { partsNotShown } = await import("@/lib/core/protocol/not-shown");
  return held && partsNotShown(held as ExactObject).length === 0 ? "whole" : "partial";
}
