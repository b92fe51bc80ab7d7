import { setMaxListeners } from "node:events";
import { EngineClient } from "@/lib/agent/sdk/engine-client";
import { GateClient } from "@/lib/agent/sdk/gate-client";
import {
  decidedAction,
  evidenceRecordOf,
  heldEvidenceOf,
  holdRecordOf,
} from "@/lib/agent/sdk/records";
import type { Envelope } from "@/lib/agent/sdk/wire";
import { repeat, type Stop } from "@/lib/portal/db/repeat";
import { registerGate } from "@/lib/portal/gates/change-gate";
import type { Portal } from "@/lib/portal/log/log";
import { findMember } from "@/lib/portal/people/members";
import { allowedSamples, deniedSample, heldSamples, type Sample } from "./sample-actions";

const HOLDS_AT_START = 5;
const MOST_PENDING = 12;
const PAUSE_MS = 15_000;

/**
 * Registers a gate, and from then on does only what a real one could: it asks, signs, pushes and
 * polls over HTTP.
 */
export async function simulateGates(
  portal: Portal,
  adminEmail: string,
  url: string,
): Promise<Stop> {
  const admin = await findMember(portal, adminEmail);
  const secrets = await portal.log.commit((commit) =>
    registerGate(commit, admin, { name: "Demo gate (simulated)" }),
  );
  // The demo's portal is in this process, at whichever of the machine's addresses it listens on.
  const access = { url, allowHttp: true };
  const client = new GateClient({
    ...access,
    gateToken: secrets.gate_token,
    signingKey: secrets.evidence_signing_key,
  });
  const engine = new EngineClient({ ...access, token: secrets.gate_token });
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  let sent = 0;
  let pending = 0;

  function follow(waiting: Promise<unknown>): void {
    pending += 1;
    waiting
      .catch((error: unknown) => {
        if (stopping.signal.aborted) return;
        portal.logger.warn({ error }, "The simulated gate gave up on a hold.");
      })
      .finally(() => {
        pending -= 1;
      });
  }

  async function askFor(before: Sample[], sample: Sample, seconds: number): Promise<void> {
    for (const envelope of [
      ...before,
      { ...sample, context: { ...sample.context, max_wait_seconds: seconds } },
    ].map(envelopeOf)) {
      const { hold_id } = await engine.decide(envelope, stopping);
      // Past the hold's own deadline, so that it is seen to expire.
      if (hold_id) {
        follow(
          engine
            .wait(hold_id, { seconds: 2 * seconds, signal: stopping.signal })
            .then((hold) =>
              hold?.status === "approved" ? engine.spend(envelope, hold_id, stopping) : null,
            ),
        );
      }
    }
  }

  async function push(before: Sample[], sample: Sample, seconds: number): Promise<void> {
    await client.pushEvidence(
      before.map((one) => evidenceRecordOf(decidedAction(envelopeOf(one), one.rule), "allow")),
    );
    const decision = decidedAction(envelopeOf(sample), sample.rule);
    const hold = holdRecordOf(decision, sample.reason ?? null, seconds);
    await client.pushHolds([hold]);
    follow(
      client
        .waitForOutcome(hold, { signal: stopping.signal })
        .then(
          (outcome) =>
            outcome && client.pushEvidence([heldEvidenceOf(decision, hold.hold_id, outcome)]),
        ),
    );
  }

  /**
   * In turn, an agent asks the built-in engine, and a gate with an engine of its own pushes a hold.
   */
  async function sendNext(): Promise<void> {
    const position = sent % heldSamples.length;
    const sample = heldSamples[position] as Sample;
    const before = [
      ...allowedSamples.slice(sent % 2, (sent % 2) + 2),
      ...(position === 4 ? [deniedSample] : []),
    ].map((one) => ({ ...one, agent: sample.agent }));
    await (sent % 2 === 0 ? askFor : push)(before, sample, 240 + (sent % HOLDS_AT_START) * 420);
    sent += 1;
  }

  while (sent < HOLDS_AT_START) await sendNext();
  const stopSending = repeat(
    "The simulated gate",
    PAUSE_MS,
    portal.logger,
    async () => pending < MOST_PENDING && sendNext(),
  );
  return async () => {
    stopping.abort();
    await stopSending();
  };
}

function envelopeOf({
  agent,
  verb,
  system,
  ability,
  environment,
  target,
  count = 1,
  axes,
  params,
  context,
}: Sample): Envelope {
  return {
    reeflex_version: "0.1",
    agent: {
      id: agent,
      session_id: `demo:${agent.split("/").at(-1)}`,
      on_behalf_of: "dev@example.test",
    },
    action: { namespace: system, verb, ability },
    target: { environment, ref: target },
    magnitude: { count },
    axes,
    params,
    context,
  };
}
