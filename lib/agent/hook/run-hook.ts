// Only exit 2 blocks an action. Both agents run it after a crash, an exit 1 or a timeout.
import { writeSync } from "node:fs";
import { Holdpoint, USUAL_WAIT_SECONDS } from "@/lib/agent/sdk/holdpoint";
import { isRecord } from "@/lib/agent/sdk/json";
import { type Outcome, outcomeOf } from "@/lib/agent/sdk/outcome";
import { sendByNode } from "@/lib/agent/sdk/request";
import type { Envelope } from "@/lib/agent/sdk/wire";
import { messageOf, OperatorError } from "@/lib/core/base/errors";
import { parseExact } from "@/lib/core/protocol/exact-json";
import { AGENTS, agentNames, isAgentName } from "./agent-kinds";
import { watchAgent } from "./agent-process";
import { forgetApprovedCall, noteApprovedCall, takeApprovedCall } from "./approved-call";
import { claudeCodeAnswer, liftsPrompts, PERMISSION_GRANTED } from "./claude-code-answer";
import { findAccess, maxWaitSeconds } from "./find-access";
import { interruption } from "./interruption";
import { readShellState, saveShellState } from "./shell-folders";
import { isSkillShellOff, SKILL_SHELL_REASON } from "./skill-shell";

const BLOCK = 2;
const INPUT_SECONDS = 5;
const INPUT_MIB = 64;

interface Governed {
  outcome: Outcome;
  /** What a reviewer was shown, if the call was held. */
  held: Envelope | null;
}

export async function runHook(
  agent: string | undefined,
  credentials: string | undefined,
  clientFile: string,
): Promise<never> {
  // Node would exit 0 if it ran out of things to wait for.
  process.exitCode = BLOCK;
  process.on("uncaughtException", () => process.exit(BLOCK));
  const { outcome, held } = await governCall(agent, credentials, clientFile).catch(failure);
  const { mayRun, message } = outcome;
  // A reviewer's words reach a terminal. The tables that mark hidden characters are loaded only
  // when there may be one.
  const line =
    /^[ -~]*$/.test(message) && !message.includes("  ")
      ? message
      : (await import("@/lib/core/wording/terminal-line")).terminalLine(message);
  writeSync(2, `${line}\n`);
  if (agent === "claude-code") writeSync(1, claudeCodeAnswer(outcome, line, held));
  process.exit(mayRun ? 0 : BLOCK);
}

function failure(error: unknown): Governed {
  return { outcome: outcomeOf("failed", messageOf(error)), held: null };
}

async function governCall(
  agent: string | undefined,
  credentials: string | undefined,
  clientFile: string,
): Promise<Governed> {
  if (!isAgentName(agent)) {
    throw new OperatorError(`The hook must be told its agent: ${agentNames.join(" or ")}.`);
  }
  const agentWatch = watchAgent();
  const { title, eventKey, folderKey, projectVariable } = AGENTS[agent];
  const event = parseEvent(await readInput());
  const isClaudeCode = agent === "claude-code";
  if (isClaudeCode && event[eventKey] === "PermissionRequest") return answerPrompt(event);
  if (isClaudeCode) await forgetApprovedCall(event);
  const {
    tool_name: tool,
    tool_input: input,
    session_id: session,
    agent_type: role,
    [folderKey]: cwd,
  } = event;
  const lacking = (key: string): OperatorError =>
    new OperatorError(
      `The hook's input has no usable ${key}, so it is not what ${title} sends before a tool call.`,
    );
  if ((event[eventKey] ?? "PreToolUse") !== "PreToolUse" && event[eventKey] !== "pre_tool_use") {
    throw lacking(eventKey);
  }
  if (typeof tool !== "string" || tool === "") throw lacking("tool_name");
  if (!isRecord(input)) throw lacking("tool_input");
  if (typeof session !== "string" || session === "") throw lacking("session_id");
  if (typeof (cwd ?? "") !== "string") throw lacking(folderKey);

  const { options } = findAccess(credentials, agent);
  const isTerminal = agent === "openhands" && tool === "terminal";
  const shell = agent === "openhands" ? readShellState(session) : {};
  const workingFolders = {
    cwd: (cwd as string | null) || undefined,
    project: process.env[projectVariable],
    shellFolders: isTerminal && !input.reset ? shell.shellFolders : undefined,
    moves: shell.moves,
  };
  const holdpoint = new Holdpoint({
    ...options,
    ...workingFolders,
    send: agentWatch.guard(sendByNode),
    agent: {
      namespace: agent,
      session,
      id: process.env.HOLDPOINT_AGENT_ID || (typeof role === "string" && role) || undefined,
    },
    protect: [...(options.protect ?? []), clientFile, `${clientFile}.cache`],
    maxWaitSeconds: Math.min(maxWaitSeconds() ?? USUAL_WAIT_SECONDS, USUAL_WAIT_SECONDS),
  });
  const { signal: interrupted, watch } = interruption();
  const signal = AbortSignal.any([interrupted, agentWatch.signal]);
  let held: Envelope | null = null;
  const onHold = ({ envelope }: { envelope: Envelope }): void => {
    held = envelope;
    watch();
    agentWatch.start();
  };
  const isSkill = isClaudeCode && tool === "Skill";
  const project = workingFolders.project ?? workingFolders.cwd ?? ".";
  const holdReason = isSkill && !isSkillShellOff(project) ? SKILL_SHELL_REASON : undefined;
  const outcome = await holdpoint.govern({ tool, input, holdReason }, { signal, onHold });
  if (outcome.mayRun && isTerminal && typeof input.command === "string") {
    saveShellState(session, input.command, workingFolders);
  }
  if (isClaudeCode && liftsPrompts(outcome, held)) await noteApprovedCall(event);
  return { outcome, held };
}

/** Claude Code is about to ask the developer about a call that the hook has let through. */
async function answerPrompt(event: Record<string, unknown>): Promise<never> {
  if (await takeApprovedCall(event).catch(() => false)) writeSync(1, PERMISSION_GRANTED);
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
        if ((bytes += part.length) > INPUT_MIB * 1024 * 1024) {
          reject(new OperatorError(`The hook's input is larger than ${INPUT_MIB} MiB.`));
        } else parts.push(part);
      });
  });
}

function parseEvent(given: string): Record<string, unknown> {
  const text = given.replace(/^\uFEFF/, "");
  if (text.trim() === "") {
    throw new OperatorError(
      "The hook was given no input. An agent sends the tool call as JSON on standard input.",
    );
  }
  try {
    const event: unknown = JSON.parse(text);
    // Only a number past 15 digits can change on its way through JSON.parse.
    if (isRecord(event)) {
      return /[:,[]\s*-?[\d.]{16}/.test(text)
        ? (parseExact(text) as Record<string, unknown>)
        : event;
    }
  } catch {
    // The parser's message would quote the input.
  }
  throw new OperatorError("The hook's input is not a JSON object.");
}
