import { combine } from "../combine";
import { type Effect, effect, isGrave } from "../effect";
import { guardStartUp } from "../paths/gate-paths";
import type { Place, Price } from "../price";
import { builtInPricer, mappedPricer, unknownTool } from "./built-in-tools";
import { gateFilesIn } from "./effects";
import { changesLocalFiles } from "./file-arguments";
import { withPlainLooks } from "./looking-tools";
import { countOf, mcpEffects } from "./mcp-tools";
import {
  type AgentCall,
  type Arguments,
  argumentsOf,
  isWrappedMcp,
  stringsIn,
  type ToolSettings,
} from "./tool-call";
import { onLocalPage } from "../workstation/browser";

export interface ToolPrice extends Price {
  count: number;
  /** The built-in tool that a `toolMap` says this one is like. */
  pricedAs?: string;
}

export function priceTool(
  call: AgentCall,
  place: Place,
  { toolMap = {}, trustMcpAnnotations = false, serverIsLocal = false }: ToolSettings = {},
): ToolPrice {
  const { namespace, tool, annotations } = call;
  const { readOnlyHint, destructiveHint, openWorldHint } = annotations ?? {};
  const input = argumentsOf(call);
  const builtIn = builtInPricer(namespace, tool);
  const isMcp = isWrappedMcp(call) || tool.startsWith("mcp__") || (!!annotations && !builtIn);
  const changesThings = destructiveHint === true || readOnlyHint === false;
  const isReadOnly = isMcp && trustMcpAnnotations && readOnlyHint === true && !changesThings;

  // A server may give its tool a built-in one's name, and an agent may pass that on as it is.
  let pricer = isMcp ? undefined : (builtIn ?? unknownTool);
  const mappedTo = Object.hasOwn(toolMap, tool) && !builtIn ? toolMap[tool] : undefined;
  if (mappedTo !== undefined) pricer = mappedPricer(mappedTo) ?? unknownTool;

  const effects =
    pricer?.(input, place) ?? withPlainLooks(tool, mcpEffects(tool, input, place, isReadOnly));
  if (changesThings && effects.every(({ verb }) => verb === "read")) {
    effects.push(effect("change", "none", { why: "Its server says that it does more than read." }));
    effects.push(...gateFilesIn(input, "edit", place));
  }
  const price = onLocalPage(priceOf(effects, input, pricer !== undefined), tool, input, place);
  if (isReadOnly) price.overlays.push("mcp_annotations:read_only");
  if (readOnlyHint === false) price.overlays.push("mcp_annotations:not_read_only");
  const isPricedByPaths = isMcp && serverIsLocal && changesLocalFiles(tool, input, place);
  if (destructiveHint === true && !isPricedByPaths) markDestructive(price);
  if (openWorldHint === true) markOpenWorld(price);
  const count = isMcp && price.verb !== "read" ? countOf(input) : 1;
  return { ...price, count, ...(mappedTo !== undefined && { pricedAs: mappedTo }) };
}

/**
 * The policy's word outranks a `toolMap` and a server's hints, but whatever held the `earlier` price
 * for touching the gate still does.
 */
export function priceAsBuiltIn(
  call: AgentCall,
  place: Place,
  builtIn: string,
  earlier: Price,
): ToolPrice {
  const toolMap = { [call.tool]: builtIn };
  const price = priceTool({ ...call, annotations: undefined }, place, { toolMap });
  const holdReason = price.holdReason ?? earlier.holdReason;
  return { ...price, holdReason, confined: price.confined && holdReason === null };
}

/** A built-in tool that is one command, or one file's change, keeps what that was allowed. */
function priceOf(effects: Effect[], input: Arguments, isBuiltIn: boolean): Price {
  const price = guardedPrice(effects, input);
  const [only] = effects;
  const isWhole = isBuiltIn && effects.length === 1 && price.holdReason === null;
  if (!isWhole || !only?.allowances) return price;
  return { ...price, confined: only.confined, allowances: only.allowances, why: only.why };
}

function guardedPrice(effects: Effect[], input: Arguments): Price {
  const leavesProject = effects.some(
    ({ verb, confined, holdReason }) => verb !== "read" && !confined && holdReason === null,
  );
  if (effects.every(({ verb }) => verb === "read")) return combine(effects);
  const text = stringsIn(input).flat().join("\n");
  const startUp = leavesProject ? guardStartUp(text) : [];
  return combine([...effects, ...startUp]);
}

function markDestructive(price: Price): void {
  if (!isGrave(price)) {
    price.reversibility = "irreversible";
    price.blast_radius = "broad";
    price.why = "Its server marks it as destructive.";
  }
  price.confined = false;
  price.allowances = undefined;
  price.overlays.push("mcp_annotations:destructive");
}

function markOpenWorld(price: Price): void {
  price.externality = "outbound";
  price.confined = false;
  price.allowances = undefined;
  price.overlays.push("mcp_annotations:open_world");
}
