import { axisValues } from "@/lib/core/protocol/base-pack";
import { textAt } from "@/lib/core/protocol/envelope";
import type { ExactObject } from "@/lib/core/protocol/exact-json";
import { normaliseToken } from "@/lib/core/protocol/normalise";

export type AxisName = keyof typeof axisValues;
export type Axis<Name extends AxisName> = (typeof axisValues)[Name][number];

/** What the envelope says on one axis of risk. Undefined if it says nothing, or an unknown word. */
export function axisOf<Name extends AxisName>(
  envelope: ExactObject,
  name: Name,
): Axis<Name> | undefined {
  const values: readonly Axis<Name>[] = axisValues[name];
  const sent = normaliseToken(textAt(envelope, "axes", name) ?? "");
  return values.find((value) => value === sent);
}
