// Prices a bare tool call, for a caller that has no pricer of its own.
import type { Place } from "@/lib/core/pricing/price";
import { priceTool, type ToolPrice } from "@/lib/core/pricing/tools/price-tool";
import { reportedPlace, withoutStandIns } from "@/lib/core/pricing/reported-place";
import { envelopeOfCall } from "@/lib/core/pricing/tools/call-envelope";
import type { AgentCall } from "@/lib/core/pricing/tools/tool-call";
import { UNNAMED_AGENT } from "@/lib/core/protocol/base-pack";
import type { ReceivedCall } from "@/lib/core/protocol/calls-api";
import type { ReceivedEnvelope } from "@/lib/core/protocol/check-batch";
import { checkStorable, invalidField } from "@/lib/core/protocol/check-input";
import type { DecideReply } from "@/lib/core/protocol/engine-wire";
import { exactCopy } from "@/lib/core/protocol/exact-copy";
import { compactJson, type ExactObject } from "@/lib/core/protocol/exact-json";
import { limits } from "@/lib/core/protocol/limits";
import type { Caller } from "@/lib/portal/gates/authenticate-caller";
import type { Portal } from "@/lib/portal/log/log";
import { hashKey } from "./call-keys";
import { decideKeyed } from "./decide-keyed";
import { newWireId } from "./read-request";

/** Every file may exist, but no path is known to be a folder, and no agent to have its hook. */
const UNSEEN: Place["disk"] = {
  exists: (path) => !path.endsWith("/."),
  realPath: (path) => path,
  hasHook: () => false,
};

export async function decideCall(
  portal: Portal,
  caller: Caller,
  sent: ReceivedCall,
): Promise<DecideReply> {
  const namespace = sent.agent ?? UNNAMED_AGENT;
  const envelope = await envelopeOf(sent, namespace, caller);
  const key = sent.key ?? newWireId();
  const identity = ["call", sent.tool, sent.exactInput, sent.session, namespace];
  const reply = await decideKeyed(portal, caller, envelope, {
    ...hashKey(portal, caller, key, identity),
    spends: sent.spend ?? true,
    isNew: key !== sent.key,
    isPricedHere: true,
  });
  return reply.hold_id === undefined ? reply : { ...reply, key };
}

async function envelopeOf(
  sent: ReceivedCall,
  namespace: string,
  { gate }: Caller,
): Promise<ReceivedEnvelope> {
  const call: AgentCall = {
    namespace,
    tool: sent.tool,
    input: sent.input,
    annotations: (sent.annotations ?? undefined) as AgentCall["annotations"],
    holdReason: sent.hold_reason ?? undefined,
  };
  const built = await envelopeOfCall(
    { ...call, input: sent.exactInput },
    priceUnseen(call, sent.exactInput),
    { namespace, session: sent.session },
    gate.environment ?? "production",
    { context: {} },
  );
  built.context.max_wait_seconds = sent.wait ?? undefined;
  const meta = { priced_by: "portal", ...(sent.heartbeat && { heartbeat: true }) };
  const value = exactCopy({ ...built, meta }) as ExactObject;
  checkStorable(value.params, ["input"]);
  const text = compactJson(value);
  if (Buffer.byteLength(text) > limits.envelopeBytes) {
    throw invalidField(["input"], "is larger than 1 MiB, even with its long texts cut to excerpts");
  }
  return { value, text };
}

/** The portal sees neither the caller's disk nor its project, so nothing is confined. */
function priceUnseen(call: AgentCall, params: ExactObject): ToolPrice {
  const place = {
    ...reportedPlace({ params }),
    project: null,
    workstation: undefined,
    disk: UNSEEN,
    hasUnreadScripts: true,
  };
  const price = priceTool(call, place);
  const { kind, ref } = price.target;
  return { ...price, confined: false, target: { kind, ref: ref && withoutStandIns(ref) } };
}
