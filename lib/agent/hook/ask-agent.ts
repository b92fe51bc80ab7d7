// An agent's rules for loading a hook change between its versions, so its own word outranks ours.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import type { SelfReport } from "@/lib/core/agents/adapter";
import type { Agent } from "@/lib/core/agents/registry";
import { membersOf } from "@/lib/core/protocol/json-members";
import { examineHook, type HookState } from "./examine-hook";

const ANSWER_SECONDS = 20;

/** As `examineHook`, but an agent that can say whether it runs the hook is started and asked. */
export async function examineAndAsk(agent: Agent): Promise<HookState> {
  const state = examineHook(agent);
  const { selfReport } = agent.settings;
  if (!selfReport || state.files.length === 0) return state;
  const [program] = agent.program.names;
  const reported = await ask(program, selfReport);
  if (reported === null) {
    const note = `Only the settings were read, since ${program} is not on PATH or gave no answer.`;
    return { ...state, note: state.note ?? note };
  }
  const { problems, doubts = [] } = state;
  if (reported.length === 0) {
    return { ...state, problems: problems.filter((one) => !doubts.includes(one)) };
  }
  // What the settings show names the cause better.
  return { ...state, problems: problems.length > 0 ? problems : reported };
}

/** Null if the program cannot be started, or ends without an answer. */
function ask(
  program: string,
  { args, requests, problemsIn }: SelfReport,
): Promise<string[] | null> {
  return new Promise((resolve) => {
    const child = spawn(program, args, { stdio: ["pipe", "pipe", "ignore"] });
    const finish = (problems: string[] | null): void => {
      clearTimeout(timer);
      child.stdin.destroy();
      child.stdout.destroy();
      child.kill();
      child.unref();
      resolve(problems);
    };
    const timer = setTimeout(() => finish(null), ANSWER_SECONDS * 1000);
    child.on("error", () => finish(null)).on("close", () => finish(null));
    child.stdin.on("error", () => finish(null));
    for (const one of requests(process.cwd())) child.stdin.write(`${JSON.stringify(one)}\n`);
    createInterface(child.stdout).on("line", (line) => {
      const problems = problemsIn(replyIn(line));
      if (problems) finish(problems);
    });
  });
}

function replyIn(line: string): Record<string, unknown> {
  try {
    return membersOf(JSON.parse(line));
  } catch {
    // A wrapper may print a line of its own.
    return {};
  }
}
