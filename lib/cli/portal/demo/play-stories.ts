// Stands in for Claude Code: it writes the transcript, asks the hook about each call, and runs none.
import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { USUAL_WAIT_SECONDS } from "@/lib/agent/sdk/holdpoint";
import { claudeCode } from "@/lib/core/agents/claude-code";
import { messageOf } from "@/lib/core/base/errors";
import type { Stop } from "@/lib/portal/db/repeat";
import { print, printError } from "../../terminal";
import type { DemoMachine } from "./demo-machine";
import type { GiveGrant } from "./demo-reviewer";
import { type Call, type Developer, STORIES, type Story } from "./stories";

/** After a decision, so that the visitor sees the hold go before it is asked for again. */
const PAUSE_MS = 120_000;
/** A hook that has waited this long ended because nobody decided. */
const UNANSWERED_MS = (USUAL_WAIT_SECONDS - 60) * 1000;

/**
 * Each hook waits for its hold, as it would for a real agent. Its story then starts again, so the
 * inbox is never empty for long. A hook ends by itself if this process is killed.
 */
export function playStories(machines: Record<Developer, DemoMachine>, giveGrant: GiveGrant): Stop {
  const stopping = new AbortController();
  const { signal } = stopping;
  setMaxListeners(0, signal);
  // Conversations begin one at a time, which keeps the inbox's order and leaves the pages some CPU.
  let lastBegun: Promise<unknown> = Promise.resolve();

  async function keepPlaying(story: Story): Promise<never> {
    // Later, the visitor may have made a rule under which one reviewer's approval is not enough.
    for (let played = story; ; played = { ...story, granted: undefined }) {
      const machine = machines[story.developer];
      const begun = lastBegun.then(() => begin(played, machine, giveGrant, signal));
      lastBegun = begun.catch(() => {});
      const ask = await begun;
      const askedAt = performance.now();
      const answer = await ask(story.risky);
      signal.throwIfAborted();
      if (performance.now() - askedAt < UNANSWERED_MS) {
        print(`The hook told ${story.developer}'s agent: ${answer}`);
        await sleep(PAUSE_MS, null, { signal });
      }
    }
  }

  const playing = STORIES.map((story) =>
    keepPlaying(story).catch((error: unknown) => {
      if (!signal.aborted) printError(`A demo agent has stopped. ${messageOf(error)}`);
    }),
  );
  return async () => {
    stopping.abort();
    await Promise.all(playing);
  };
}

/** Takes a new conversation up to its risky call. Returns the way to ask the hook in it. */
async function begin(
  { prompt, before, granted }: Story,
  machine: DemoMachine,
  giveGrant: GiveGrant,
  signal: AbortSignal,
): Promise<(call: Call) => Promise<string>> {
  const session_id = randomUUID();
  const prompt_id = randomUUID();
  const row = { type: "user", promptId: prompt_id, message: { role: "user", content: prompt } };
  const transcript_path = machine.write(
    `.claude/projects/shop/${session_id}.jsonl`,
    `${JSON.stringify(row)}\n`,
  );
  const turn = { session_id, prompt_id, transcript_path, cwd: machine.project };
  const ask = async (call: Call): Promise<string> => {
    const event = { hook_event_name: "PreToolUse", tool_use_id: randomUUID(), ...turn, ...call };
    return (await machine.runHook(event, signal)).stderr;
  };
  for (const call of before) await ask(call);
  if (!granted) return ask;
  const [first, ...later] = granted.calls;
  const answered = new AbortController();
  await Promise.all([
    ask(first).finally(() => answered.abort()),
    giveGrant(`${claudeCode.name}:${session_id}`, granted.reason, answered.signal),
  ]);
  for (const call of later) await ask(call);
  return ask;
}
