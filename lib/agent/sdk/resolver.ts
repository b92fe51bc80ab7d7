// A gate may answer its own holds. The portal records that as the gate's word, and never as an
// approval of its own.
import { userInfo } from "node:os";
import { createInterface } from "node:readline/promises";
import { terminalLine } from "@/lib/core/wording/terminal-line";
import type { EngineClient } from "./engine-client";
import type { GateClient } from "./gate-client";
import { type Answer, type HeldAction, refusalOf } from "./govern";
import { jsonOf } from "./json";
import { evidenceRecordOf } from "./records";
import type { Decider } from "./wire";

/** It answers for the whole batch. `signal` aborts when the wait is over. */
export type Resolver = (
  held: HeldAction[],
  signal: AbortSignal,
) => Promise<{ approved: boolean; by: Decider }>;

/** Asks whoever is at the terminal. */
export function terminalPrompt(
  input: NodeJS.ReadableStream = process.stdin,
  output: NodeJS.WritableStream = process.stderr,
): Resolver {
  return async (held, signal) => {
    for (const { envelope, decision } of held) {
      output.write(
        `${terminalLine(`${envelope.action.ability ?? envelope.action.verb} ${jsonOf(envelope.params ?? {})} (${decision.rule})`)}\n`,
      );
    }
    const lines = createInterface({ input, output });
    const ended = new Promise<never>((_resolve, reject) =>
      lines.once("close", () => reject(new Error("The terminal gave no answer."))),
    );
    const answer = await Promise.race([
      lines.question("Run these actions? [y/N] ", { signal }),
      ended,
    ]).finally(() => lines.close());
    return {
      approved: /^y(es)?$/i.test(answer.trim()),
      by: { type: "human", id: userInfo().username },
    };
  };
}

/** Nothing runs before the portal has the record, or if the hold ended there meanwhile. */
export async function resolveAtGate(
  engine: EngineClient,
  gate: GateClient,
  resolver: Resolver,
  held: HeldAction[],
  seconds: number,
  caller: AbortSignal | undefined,
): Promise<Answer> {
  const timeIsUp = new AbortController();
  const signal = AbortSignal.any(caller ? [timeIsUp.signal, caller] : [timeIsUp.signal]);
  const timer = setTimeout(() => timeIsUp.abort(), seconds * 1000);
  const givenUp = new Promise<null>((resolve) =>
    signal.addEventListener("abort", () => resolve(null)),
  );
  const answer = await Promise.race([givenUp, resolver(held, signal)]).finally(() =>
    clearTimeout(timer),
  );
  caller?.throwIfAborted();
  if (!answer) return { status: "unanswered", cause: `The wait of ${seconds} s is over.` };

  for (const { decision } of held) {
    const hold = await engine.read(decision.hold_id, { signal: caller });
    if (hold.status !== "pending" && hold.status !== "approved") return refusalOf(hold);
  }
  const isApproved = answer.approved === true;
  const records = held.map(({ envelope, decision: { decision_id, rule, hold_id } }) => ({
    ...evidenceRecordOf(
      { envelope, rule, decisionId: decision_id, decidedAt: new Date() },
      "require_approval",
    ),
    envelope: null,
    hold: {
      hold_id,
      resolution: isApproved ? ("approved" as const) : ("rejected" as const),
      decided_by: answer.by,
    },
  }));
  await gate.pushEvidence(records, { signal: caller });
  return {
    status: isApproved ? "approved" : "denied",
    cause: `${answer.by.id} ${isApproved ? "approved" : "refused"} it at the gate.`,
  };
}
