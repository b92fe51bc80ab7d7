import { NO_GATE } from "@/lib/core/protocol/task";
import { gateLabel } from "@/lib/core/wording/gate-label";
import type { Reader } from "@/lib/portal/db/platform";
import { areAlike, familyOf, nameKey } from "@/lib/portal/search/name-key";

/** A gate is never renamed, so this grows only with the gates. */
const keys = new Map<string, string>();

/**
 * By id, as people are shown them. A name that could be taken for that of another gate in use is
 * followed by the end of its id.
 */
export async function readGateNames({ db, orgId }: Reader): Promise<Map<string, string>> {
  const gates = await db.gate.findMany({
    where: { orgId },
    select: { id: true, name: true, revokedAt: true },
  });
  const inUse = new Map<string, { id: string; name: string }[]>();
  for (const gate of [NO_GATE, ...gates.filter(({ revokedAt }) => revokedAt === null)]) {
    const family = familyOf(keyOf(gate.name));
    if (!inUse.get(family)?.push(gate)) inUse.set(family, [gate]);
  }
  const names = new Map<string, string>([[NO_GATE.id, NO_GATE.name]]);
  for (const { id, name } of gates) {
    const hasNamesake = inUse
      .get(familyOf(keyOf(name)))
      ?.some((other) => other.id !== id && areAlike(keyOf(name), keyOf(other.name)));
    names.set(id, hasNamesake ? gateLabel({ id, name }) : name);
  }
  return names;
}

function keyOf(name: string): string {
  if (!keys.has(name)) keys.set(name, nameKey(name));
  return keys.get(name) as string;
}
