// All that an action touches, as the portal reads it. It sees no disk, so it follows no link.
import { priceAsReported } from "@/lib/core/policy/read-command";
import { reportedPlace } from "@/lib/core/pricing/reported-place";
import { builtInPricer } from "@/lib/core/pricing/tools/built-in-tools";
import { commandOf, placeOf, textAt } from "@/lib/core/protocol/envelope";
import type { ExactObject } from "@/lib/core/protocol/exact-json";
import { toolEffects } from "@/lib/core/wording/headline/headline";
import { fileTargets } from "./file-targets";
import { namedTargets } from "./named-targets";
import type { Target } from "./target";
import { toolTargets } from "./tool-targets";

export function readTargets(envelope: ExactObject): Target[] {
  const place = reportedPlace(envelope);
  const branch = placeOf(envelope).find(({ name }) => name === "Branch")?.value ?? null;
  const namespace = textAt(envelope, "action", "namespace") ?? "";
  const ability = textAt(envelope, "action", "ability")?.replace(/^[^/]*\//, "") ?? "";
  const tool = textAt(envelope, "context", "tool") ?? ability;
  const isBuiltIn =
    textAt(envelope, "context", "priced_as") !== null ||
    builtInPricer(namespace, tool) !== undefined;
  const isCommand = commandOf(envelope) !== null;

  const price = priceAsReported(envelope);
  const effects = [
    ...(price?.effects ?? []),
    ...(price?.unpriced ?? []),
    // Pricing passes over what an MCP tool does within the project.
    ...(isCommand ? [] : toolEffects(envelope, tool, isBuiltIn, { ...place, project: null })),
  ];
  const losesNothing = ["reversible", "recoverable"].includes(
    textAt(envelope, "axes", "reversibility") ?? "",
  );
  const targets = [
    ...effects.flatMap((effect) => fileTargets(effect, place, losesNothing)),
    ...effects.flatMap((effect) => namedTargets(effect, { place, branch })),
    ...(isBuiltIn || isCommand ? [] : toolTargets(tool, envelope)),
  ];
  return (targets.length > 0 || isCommand ? targets : describedTarget(envelope)).map((target) => ({
    ...target,
    path: target.path.map((segment) => segment.toLowerCase()),
  }));
}

/** A program that builds its own envelope names its target itself. */
function describedTarget(envelope: ExactObject): Target[] {
  const ref = textAt(envelope, "target", "ref");
  if (ref === null) return [];
  const touch = textAt(envelope, "action", "verb") === "read" ? "reads" : "changes";
  return [{ path: ["described", ref], touch, isRisky: false }];
}
