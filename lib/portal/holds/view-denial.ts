import { formatOptionalTime } from "@/lib/core/base/time";
import { RULES } from "@/lib/core/protocol/base-pack";
import type { DenialFacts } from "@/lib/core/protocol/denials-api";
import type { Person } from "@/lib/core/protocol/permissions";
import type { Reader } from "@/lib/portal/db/platform";
import { holdItemsOf } from "./hold-items";
import { objectionToLifting } from "./lift-denial";
import type { VerifiedHold } from "./verify-hold";

/** What became of this hold's denial, and which denial it is another route to. */
export async function viewDenial(
  reader: Reader,
  person: Person,
  verified: VerifiedHold,
): Promise<DenialFacts> {
  return {
    denial: await readDenial(reader, person, verified),
    route_to: await readRoute(reader, verified),
  };
}

async function readDenial(
  { db }: Reader,
  person: Person,
  { hold, history }: VerifiedHold,
): Promise<DenialFacts["denial"]> {
  const entries = history.flatMap(({ entry }) => entry ?? []);
  const remembered = entries.find((entry) => entry.type === "hold.denial_remembered");
  if (!remembered) return null;
  const lift = entries.find(({ type }) => type === "hold.denial_lifted");
  const tries = await db.decision.aggregate({
    where: {
      gateId: hold.gateId,
      holdId: hold.holdId,
      rule: RULES.deniedBefore,
      policy: { gt: 0 },
    },
    _count: true,
    _max: { occurredAt: true },
  });
  return {
    until: remembered.data.until,
    lifted: lift ? { by: lift.actor.name ?? lift.actor.id, time: lift.time } : null,
    tries: tries._count,
    last_tried_at: formatOptionalTime(tries._max.occurredAt),
    may_lift: objectionToLifting(hold, person) === null,
  };
}

async function readRoute(
  reader: Reader,
  { opening }: VerifiedHold,
): Promise<DenialFacts["route_to"]> {
  if (!opening?.route_to) return null;
  const denied = await reader.db.hold.findMany({
    where: { orgId: reader.orgId, id: opening.route_to },
  });
  const [item] = await holdItemsOf(reader, denied);
  if (!item) return null;
  const { id, sentence, decided_by, reason } = item;
  return { id, sentence, denied_by: decided_by ?? "", reason: reason ?? "" };
}
