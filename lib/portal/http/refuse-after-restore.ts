import type { Portal } from "@/lib/portal/log/log";
import { engineFailure } from "./engine-route";
import type { RequestContext } from "./request-context";
import { bearerOf } from "./request-facts";
import type { Reply, Route } from "./route";

/** A witness must still be able to see that the log went back. */
const WITNESS_PATHS = ["/api/v1/log/checkpoint", "/api/v1/log/consistency"];

/**
 * Until a restore is acknowledged no token is judged. One that is known may have been revoked since
 * the backup, and would be shown approvals that were spent. One that is not may be newer than the
 * backup, and a 401 stops some clients for good.
 * Returns null for a request that may go ahead.
 */
export async function refuseAfterRestore(
  { log, logger }: Portal,
  route: Route,
  context: RequestContext,
): Promise<Reply | null> {
  if (!log.mayBeRestored) return null;
  const hasToken =
    route.credential === "none"
      ? route.path.startsWith("/api/v1/agent/")
      : bearerOf(context.request) !== null;
  const problem =
    hasToken &&
    !WITNESS_PATHS.includes(route.path) &&
    (await log.problem().catch((fault: unknown) => fault));
  if (!problem) return null;
  if (route.credential === "engine") return engineFailure(problem, context, logger);
  throw problem;
}
