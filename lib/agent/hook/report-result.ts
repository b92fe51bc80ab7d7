// The hook after a call. It prints nothing and exits 0 whatever happens, since the call is over.
import { sendCourier } from "@/lib/agent/journal/courier";
import { jsonOf } from "@/lib/agent/sdk/json";
import { hashOutput, type ResultReport, sendResult } from "@/lib/agent/sdk/results";
import { surroundingsOf } from "@/lib/agent/sdk/surroundings";
import type { Envelope } from "@/lib/agent/sdk/wire";
import type { Fields } from "@/lib/core/agents/adapter";
import { type Agent, findAgent, guestOf } from "@/lib/core/agents/registry";
import { envelopeOfCall } from "@/lib/core/pricing/tools/call-envelope";
import { priceTool } from "@/lib/core/pricing/tools/price-tool";
import { limits } from "@/lib/core/protocol/limits";
import { pause } from "@/lib/core/system/pause";
import { type SeenCall, takeAwaitedCall } from "./awaited-call";
import { type Access, findAccess } from "./find-access";
import { machine } from "./machine";
import { readEvent } from "./read-event";

/** Below the agent's own timeout, of which it would tell the developer. */
const LONGEST_SECONDS = 10;
/** A sound portal answers within this, which saves a process. The agent waits for no other. */
const GRACE_MS = 200;

/** With no `given` event, it reads one. */
export async function runAfterHook(
  name: string | undefined,
  credentials: string | undefined,
  given?: Fields,
): Promise<never> {
  const end = (): never => process.exit(0);
  process.exitCode = 0;
  process.removeAllListeners("uncaughtException").on("uncaughtException", end);
  setTimeout(end, LONGEST_SECONDS * 1000);
  try {
    const owner = findAgent(name);
    if (owner) await reportResult(given ?? (await readEvent()), owner, credentials);
  } catch {
    // The portal then shows that the action has no result.
  }
  return end();
}

async function reportResult(
  event: Fields,
  owner: Agent,
  credentials: string | undefined,
): Promise<void> {
  const agent = guestOf(owner, event, machine) ?? owner;
  if (!agent.results.isAfter(event)) return;
  const unnamed = { ...event, hook_event_name: undefined, event_type: undefined };
  const call = agent.hook.readCall(unnamed, machine);
  const seen = { event, call, agent, owner };
  const awaited = takeAwaitedCall(seen);
  // A long number anywhere in the event has made every number exact, an exit code too.
  const ending = awaited && agent.results.readEnding(JSON.parse(jsonOf(event)) as Fields, call);
  if (!awaited || !ending) return;
  const { holdId, decisionId, mayRun, differs } = awaited;
  const { status, exitCode, durationMs, output, mayNotHaveRun } = ending;
  // Such a report is a finding, which needs more than an event that may only echo a refusal.
  if (mayNotHaveRun && (!mayRun || differs)) return;

  const { options } = findAccess(credentials, owner.name);
  const isTimed = typeof durationMs === "number" && durationMs >= 0;
  const report: ResultReport = {
    hold_id: holdId,
    decision_id: decisionId,
    status,
    exit_code: exitCode,
    duration_ms: isTimed ? Math.round(durationMs) : null,
    output_sha256: hashOutput(output),
  };
  if (differs) {
    // The portal drops the hash of a secret by the price of what was asked, which is not what ran.
    const envelope = await envelopeOf(seen, options).catch(() => undefined);
    Object.assign(report, { differs, envelope, output_sha256: null });
  }
  const delivery = await Promise.race([sendResult(options, report), pause(GRACE_MS, undefined)]);
  if (delivery && delivery.state !== "kept") return;
  sendCourier(options, { clientFile: process.argv[1] ?? "", agent: owner.name, credentials });
}

/** Undefined if it is too large to send. */
async function envelopeOf(
  { call, agent }: SeenCall,
  options: Access["options"],
): Promise<Envelope | undefined> {
  const { tool, input, session, cwd, project, role } = call;
  const { environment = "production" } = options;
  const site = surroundingsOf({ ...options, cwd, project });
  const ran = { namespace: agent.name, tool, input };
  const id = process.env.HOLDPOINT_AGENT_ID || role || undefined;
  const price = priceTool(ran, site.place, options);
  const identity = { namespace: agent.name, session, id };
  const envelope = await envelopeOfCall(ran, price, identity, environment, site);
  return Buffer.byteLength(jsonOf(envelope)) < limits.envelopeBytes ? envelope : undefined;
}
