import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { Refusal } from "@/lib/base/errors";
import type { Portal } from "@/lib/evidence/log";
import { GateRateLimit } from "@/lib/gates/rate-limit";
import { RefusalBook } from "@/lib/gates/refusals";
import { routesAt } from "@/lib/http/find-route";
import { parseTarget } from "@/lib/http/request-facts";
import { jsonReply, type Service } from "@/lib/http/route";
import { refusalReply, send, serveApi } from "@/lib/http/serve-api";
import { Visit } from "@/lib/http/visit";
import type { Stop } from "@/lib/platform/repeat";
import type { Settings } from "@/lib/platform/settings";
import { Planner } from "@/lib/tasks/planner";
import { TaskLimit } from "@/lib/tasks/task-limit";
import { listen } from "./listen";
import { openPortal, type PortalOptions } from "./open-portal";
import { securityHeaders } from "./security-headers";
import { type PageOptions, type Pages, startPages } from "./serve-pages";

export interface ServerOptions extends PortalOptions {
  /** Null serves the API alone. */
  pages: PageOptions | null;
}

export interface RunningServer {
  portal: Portal;
  address: AddressInfo;
  close: Stop;
}

/** How long requests that are under way get to finish when the server stops. */
const GRACE_MS = 5000;

/** The API is served ahead of Next, whose request path costs several times what a gate's request does. */
export async function startServer(settings: Settings, options: ServerOptions): Promise<RunningServer> {
  // Longer than a proxy keeps an idle connection, or it would send into one that we are closing.
  const server = createServer({ keepAliveTimeout: 75_000, requestTimeout: 120_000 });
  // The port is taken first, so that a busy one is reported before the slow steps. Early requests wait for them.
  const url = await listen(server, settings);
  const underWay = new Set<Visit>();
  const headers = securityHeaders(url.startsWith("https:"));
  const starting = start();

  async function start(): Promise<{ service: Service; pages: Pages | null; closePortal: Stop }> {
    const { portal, close } = await openPortal(settings, url, options);
    try {
      const pages = options.pages && (await startPages(portal, server, options.pages));
      return { service: { portal, refusals: new RefusalBook(portal), rateLimit: new GateRateLimit(settings.gateRateLimit), planner: new Planner(portal), taskLimit: new TaskLimit() }, pages, closePortal: close };
    } catch (error) {
      await close();
      throw error;
    }
  }

  async function answer(visit: Visit): Promise<void> {
    const { service, pages } = await starting;
    const target = visit.request.url ?? "";
    const routes = routesAt(target);
    if (routes) return serveApi(service, routes, visit);
    const asked = parseTarget(target);
    if (asked?.pathname === "/healthz") return send(visit, jsonReply(200, { status: "ok" }));
    if (asked && pages) return pages.serve(asked, visit);
    return send(visit, refusalReply(new Refusal("not_found", "There is nothing at this address.")));
  }

  server.on("request", (request, response) => {
    const visit = new Visit(request, response, headers);
    underWay.add(visit);
    response.on("close", () => underWay.delete(visit));
    answer(visit).catch(async (error: unknown) => {
      response.destroy();
      (await starting.catch(() => null))?.service.portal.logger.error({ error }, "A request failed.");
    });
  });

  async function stopListening(): Promise<void> {
    const closed = once(server.close(), "close");
    for (const visit of underWay) visit.interrupt();
    const sweep = setInterval(() => (underWay.size === 0 ? server.closeAllConnections() : server.closeIdleConnections()), 10);
    await Promise.race([closed, once(AbortSignal.timeout(GRACE_MS), "abort")]);
    clearInterval(sweep);
    server.closeAllConnections();
  }

  try {
    const { service, pages, closePortal } = await starting;
    const close: Stop = async () => {
      await Promise.all([service.planner.stop(), stopListening()]);
      await pages?.close();
      await closePortal();
    };
    return { portal: service.portal, address: server.address() as AddressInfo, close };
  } catch (error) {
    await stopListening();
    throw error;
  }
}
