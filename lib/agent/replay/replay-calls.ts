// Takes recorded calls through the hook's pricing and the portal's judging, with neither running.
import { PAGE_MINUTES } from "@/lib/agent/hook/browser-page";
import { hasHook } from "@/lib/agent/hook/find-hook";
import { envelopeOfCall } from "@/lib/core/pricing/tools/call-envelope";
import { jsonOf } from "@/lib/agent/sdk/json";
import type { GateScope } from "@/lib/core/approval-rules/match-rules";
import { NOTHING_USED, withAction } from "@/lib/core/policy/budgets";
import { DEFAULT_POLICY } from "@/lib/core/policy/default-policy";
import { judge, type Judgement } from "@/lib/core/policy/judge";
import { type Action, readAction } from "@/lib/core/policy/read-action";
import { priceTool } from "@/lib/core/pricing/tools/price-tool";
import { isBrowserTool, pageAfter } from "@/lib/core/pricing/workstation/browser";
import type { LocalPage } from "@/lib/core/pricing/workstation/facts";
import { passesBudget } from "@/lib/core/protocol/base-pack";
import { textAt } from "@/lib/core/protocol/envelope";
import { type ExactObject, parseExact } from "@/lib/core/protocol/exact-json";
import type { Usage } from "@/lib/core/protocol/policy";
import { MadeFiles } from "./made-files";
import { recordedSurroundings } from "./map-folders";
import type { RecordedCall } from "./recorded-calls";

export interface ReplaySettings {
  /** The agent whose tools the calls name. */
  agent: string;
  gate: GateScope;
  /** The project's folder as the calls spell it. */
  recordedProject?: string;
}

export interface Replayed {
  call: RecordedCall;
  judgement: Judgement;
  signature: string;
  why: string;
}

interface Charge {
  minute: number;
  action: Action;
}

/** The calls come back by conversation, each in its order of time. */
export async function replayCalls(
  calls: RecordedCall[],
  settings: ReplaySettings,
): Promise<Replayed[]> {
  const conversations = new Map<string, RecordedCall[]>();
  for (const call of calls) {
    const earlier = conversations.get(call.session) ?? [];
    earlier.push(call);
    conversations.set(call.session, earlier);
  }
  const replayed: Replayed[][] = [];
  for (const conversation of conversations.values()) {
    conversation.sort((one, other) => one.minute - other.minute);
    replayed.push(await replayConversation(conversation, settings));
  }
  return replayed.flat();
}

async function replayConversation(
  calls: RecordedCall[],
  { agent: namespace, gate, recordedProject }: ReplaySettings,
): Promise<Replayed[]> {
  const surroundingsOf = recordedSurroundings(calls, recordedProject);
  const environment = gate.environment ?? "production";
  const replayed: Replayed[] = [];
  const made = new MadeFiles();
  let charges: Charge[] = [];
  let page: LocalPage | null = null;
  let browsedAt = 0;
  for (const call of calls) {
    const { session, minute, cwd, tool, input } = call;
    if (minute > browsedAt + PAGE_MINUTES) page = null;
    const onDisk = surroundingsOf({ cwd, hasHook, conversation: { page } });
    const surroundings = { ...onDisk, place: made.addTo(onDisk.place) };
    page = pageAfter(tool, input, page);
    if (isBrowserTool(tool)) browsedAt = minute;
    const agentCall = { namespace, tool, input };
    const price = priceTool(agentCall, surroundings.place);
    const agent = { namespace, session };
    const sent = await envelopeOfCall(agentCall, price, agent, environment, surroundings);
    const envelope = parseExact(jsonOf(sent)) as ExactObject;
    const action = readAction(envelope, gate, { policy: DEFAULT_POLICY });

    charges = charges.filter((charge) => charge.minute > minute - 60);
    const used = usageOf(charges);
    const judgement = judge(DEFAULT_POLICY, action, { pause: null, used, custom: [] });
    // A held call did run, so it counts as approved, and an approval renews a spent budget.
    if (passesBudget(judgement.matched.map(({ rule }) => rule))) charges = [];
    else if (judgement.verdict !== "deny" && action.cost) charges.push({ minute, action });
    if (judgement.verdict !== "deny") made.note(price.effects, input);

    const reading = action.correction?.reading;
    const corrected = reading?.understated.length ? reading.price : null;
    const why = corrected?.why ?? textAt(envelope, "context", "priced_because") ?? price.why;
    replayed.push({ call, judgement, signature: (corrected ?? price).signature, why });
  }
  return replayed;
}

function usageOf(charges: Charge[]): Usage {
  return charges.reduce(
    (used, { action: { judged, cost } }) => (cost ? withAction(used, judged, cost) : used),
    NOTHING_USED,
  );
}
