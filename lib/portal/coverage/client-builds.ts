// How a machine's client stands to the portal's. Builds of one version are ordered by when this
// portal first had them, so one that it never served is not called behind.
import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import type { ClientStanding } from "@/lib/core/protocol/agents-api";
import { type ClientBuild, clientBuildOf, compareVersions } from "@/lib/core/protocol/client-build";
import { projectRoot } from "@/lib/portal/config/project-root";
import { now } from "@/lib/portal/db/clock";
import type { Reader } from "@/lib/portal/db/platform";

let served: { changedAt: number; client: ClientBuild } | undefined;

async function servedClient(): Promise<ClientBuild> {
  const path = join(projectRoot(), "dist/holdpoint.cjs");
  const changedAt = (await stat(path)).mtimeMs;
  if (served?.changedAt !== changedAt) {
    served = { changedAt, client: clientBuildOf(await readFile(path, "utf8")) };
  }
  return served.client;
}

/** A machine reports as soon as it has fetched a client, so each report notes the one served. */
export async function noteServedBuild({ db, orgId }: Reader): Promise<void> {
  const { build } = await servedClient();
  await db.clientBuild.createMany({
    data: { orgId, build, firstSeenAt: now() },
    skipDuplicates: true,
  });
}

export async function readStandings({
  db,
  orgId,
}: Reader): Promise<(client: ClientBuild) => ClientStanding> {
  const current = await servedClient();
  const rows = await db.clientBuild.findMany({ where: { orgId } });
  const times = new Map(rows.map(({ build, firstSeenAt }) => [build, firstSeenAt]));
  const currentSince = times.get(current.build);
  return ({ version, build }) => {
    if (build === current.build) return "current";
    const order = compareVersions(version, current.version);
    if (order !== 0) return order < 0 ? "behind" : "newer";
    const since = times.get(build);
    if (since === undefined) return "other";
    return currentSince !== undefined && since > currentSince ? "newer" : "behind";
  };
}
