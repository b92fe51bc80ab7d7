// The envelope of a priced tool call, for the SDK and for the calls that the portal prices itself.
import { findAgent } from "@/lib/core/agents/registry";
import { hasPlaceholder } from "@/lib/core/pricing/placeholders";
import type { Place } from "@/lib/core/pricing/price";
import type { ToolPrice } from "@/lib/core/pricing/tools/price-tool";
import { tierOf } from "@/lib/core/pricing/tools/tier";
import { type AgentCall, argumentsOf, isWrappedMcp } from "@/lib/core/pricing/tools/tool-call";
import { workstationContext } from "@/lib/core/pricing/workstation/facts";
import { jsonOf } from "@/lib/core/protocol/exact-copy";
import { limits } from "@/lib/core/protocol/limits";

export interface AgentIdentity {
  /** The kind of agent, such as `openhands`. The portal lists it as the system. */
  namespace: string;
  /** One conversation or run. Budgets count for each. */
  session: string;
  id?: string;
  onBehalfOf?: string;
}

/** Where a call would run. The portal has no `place`, since it cannot see the caller's machine. */
export interface CallSite {
  place?: Place;
  context: Record<string, string>;
}

export type CallEnvelope = {
  reeflex_version: string;
  agent: { id: string; session_id: string; on_behalf_of: string | null };
  action: { namespace: string; verb: string; ability: string };
  target: { kind: string; ref: string | null; environment: string };
  magnitude: { count: number };
  axes: { reversibility: string; blast_radius: string; externality: string };
  params: Record<string, unknown>;
  context: Record<string, unknown>;
};

/** The rest of the envelope fits in what this leaves. */
const PARAMS_BYTES = limits.envelopeBytes - 64 * 1024;
const EXCERPT_CHARACTERS = 16 * 1024;
/** A longer command is in `params` alone, so that it need not fit twice. */
const PREVIEW_CHARACTERS = 4096;
export const UNSTORABLE = /\0|\p{Surrogate}/gu;

export async function envelopeOfCall(
  call: AgentCall,
  price: ToolPrice,
  agent: AgentIdentity,
  environment: string,
  { place, context }: CallSite,
): Promise<CallEnvelope> {
  const { namespace, session, id = "main", onBehalfOf = null } = agent;
  const { verb, reversibility, blast_radius, externality, target, span } = price;
  const input = argumentsOf(call);
  const { command, description } = input;
  const isShort = (text: unknown): text is string =>
    typeof text === "string" && text.length <= PREVIEW_CHARACTERS && !text.match(UNSTORABLE);
  const folders = (place ? (place.shellFolders ?? [place.cwd]) : []).map((folder) =>
    hasPlaceholder(folder) ? "a folder that is not known" : folder,
  );
  const isShell = call.tool === "Bash" || call.tool === findAgent(namespace)?.tools.shell;
  const folderKey = ["cwd", "working_dir"].find((key) => !(key in input)) ?? "holdpoint_cwd";
  return {
    reeflex_version: "0.1",
    agent: {
      id: `agent:${namespace}/${id}/${session}`,
      session_id: `${namespace}:${session}`,
      on_behalf_of: onBehalfOf,
    },
    action: { namespace, verb, ability: `${namespace}/${call.tool}` },
    target: { kind: target.kind, ref: isShort(target.ref) ? target.ref : null, environment },
    magnitude: { count: price.count },
    axes: { reversibility, blast_radius, externality },
    params: await fitted(place ? { ...input, [folderKey]: folders.join(" or ") } : input),
    context: {
      ...context,
      // The portal prices commands and files again, and cannot know these.
      project: place?.project,
      home: place?.home,
      ...(target.kind !== "file" && span && isShort(command) && { command_preview: command }),
      ...(isShort(description) && { explanation: description }),
      // Another tool's `command` may be the least of its arguments.
      ...((isWrappedMcp(call) || !isShell) && { tool: call.tool }),
      ...(price.pricedAs !== undefined && { priced_as: price.pricedAs }),
      danger_signature: price.signature,
      classification_tier: tierOf(price),
      priced_because:
        price.holdReason && !price.why.endsWith(price.holdReason)
          ? `${price.why} ${price.holdReason}`
          : price.why,
      ...(span && { priced_span: span }),
      overlays: price.overlays,
      confined: price.confined && !call.holdReason,
      ...(place &&
        workstationContext(call.holdReason ? { ...price, allowances: {} } : price, place)),
      hold_reason: call.holdReason ?? price.holdReason ?? undefined,
      mcp_annotations: call.annotations,
    },
  };
}

/**
 * What is too large, or holds what the portal cannot store, goes as a marked excerpt with the hash
 * of the whole. A command never does.
 */
async function fitted(params: Record<string, unknown>): Promise<Record<string, unknown>> {
  const members = Object.entries(params).map(([key, value]) => ({
    key,
    value,
    json: jsonOf(value),
  }));
  let bytes = members.reduce((sum, { json }) => sum + Buffer.byteLength(json), 0);
  for (const member of members.toSorted((one, other) => other.json.length - one.json.length)) {
    const { key, value, json } = member;
    // JSON escapes exactly those characters so, though text about escapes can look the same.
    const isStorable =
      typeof value === "string"
        ? !value.match(UNSTORABLE)
        : !/(?<!\\)(\\\\)*\\u(0000|d[89a-f])/.test(json);
    if (
      key === "command" ||
      (isStorable && (bytes <= PARAMS_BYTES || json.length <= EXCERPT_CHARACTERS))
    ) {
      continue;
    }
    member.value = await excerptOf(typeof value === "string" ? value : json);
    bytes += Buffer.byteLength(jsonOf(member.value)) - Buffer.byteLength(json);
  }
  return Object.fromEntries(members.map(({ key, value }) => [key, value]));
}

async function excerptOf(whole: string): Promise<string> {
  const hash = (await import("node:crypto")).createHash("sha256").update(whole).digest("hex");
  const start = whole.slice(0, EXCERPT_CHARACTERS).replace(UNSTORABLE, "\ufffd");
  return (
    `[Holdpoint: an excerpt. The whole has ${Buffer.byteLength(whole)} bytes and the ` +
    `SHA-256 ${hash}.]\n` +
    `${start}`
  );
}
