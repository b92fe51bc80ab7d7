import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as pause } from "node:timers/promises";
import type { Settings } from "@/lib/portal/config/settings";
import type { Stop } from "@/lib/portal/db/repeat";
import { GateRateLimit } from "@/lib/portal/gates/rate-limit";
import { RefusalBook } from "@/lib/portal/gates/refusals";
import { RequestContext } from "@/lib/portal/http/request-context";
import { requestIdOf } from "@/lib/portal/http/request-facts";
import type { Portal } from "@/lib/portal/log/log";
import { Planner } from "@/lib/portal/tasks/planner";
import { TaskLimit } from "@/lib/portal/tasks/task-limit";
import { answer, type Site } from "./answer";
import { listen } from "./listen";
import { openPortal, type PortalOptions } from "./open-portal";
import { securityHeaders } from "./security-headers";
import { type PageOptions, startPages } from "./serve-pages";
import { Traffic } from "./traffic";

interface ServerOptions extends PortalOptions {
  /** Null serves the API alone. */
  pages: PageOptions | null;
}

export interface RunningServer {
  portal: Portal;
  address: AddressInfo;
  /** Resolves to how many requests were cut off. */
  close(): Promise<number>;
}

export async function startServer(
  settings: Settings,
  options: ServerOptions,
): Promise<RunningServer> {
  // Longer than a proxy keeps an idle connection, or it would send into one that we are closing.
  const server = createServer({ keepAliveTimeout: 75_000, requestTimeout: 120_000 });
  const traffic = new Traffic(server, settings.maxRequests);
  // The port is taken first, so that a busy one is reported before the slow steps. Early requests
  // wait for them.
  const url = await listen(server, settings);
  const headers = securityHeaders(url.startsWith("https:"));
  let site: Site | null = null;
  const starting = start();

  async function start(): Promise<{ started: Site; closePortal: Stop }> {
    const { portal, close } = await openPortal(settings, url, options);
    try {
      const pages = options.pages && (await startPages(portal, server, options.pages));
      const metrics =
        settings.metricsToken === null
          ? null
          : (await import("./metrics")).startMetrics(
              portal,
              server,
              traffic,
              settings.metricsToken,
            );
      const service = {
        portal,
        refusals: new RefusalBook(portal),
        rateLimit: new GateRateLimit(settings.gateRateLimit),
        planner: new Planner(portal),
        taskLimit: new TaskLimit(),
        places: traffic,
      };
      site = { service, traffic, pages, metrics };
      return { started: site, closePortal: close };
    } catch (error) {
      await close();
      throw error;
    }
  }

  function begin(request: IncomingMessage, response: ServerResponse): void {
    if (!site) {
      return void starting.then(
        () => begin(request, response),
        () => response.destroy(),
      );
    }
    if (!response.destroyed) {
      void answer(
        site,
        new RequestContext(
          request,
          response,
          requestIdOf(request, settings.trustedProxies),
          headers,
        ),
      );
    }
  }

  server.on("request", (request, response) =>
    response.socket
      ? begin(request, response)
      : traffic.inTurn(response, () => begin(request, response)),
  );

  try {
    const { started, closePortal } = await starting;
    const { service, pages } = started;
    const close = async (): Promise<number> => {
      traffic.announceStop();
      if (settings.stopNoticeSeconds > 0) await pause(settings.stopNoticeSeconds * 1000);
      const [cutOff] = await Promise.all([
        traffic.drain(settings.drainSeconds),
        service.planner.stop(),
      ]);
      // A request that was under way may have begun a plan since.
      await service.planner.stop();
      await pages?.close();
      await closePortal();
      return cutOff;
    };
    return { portal: service.portal, address: server.address() as AddressInfo, close };
  } catch (error) {
    await traffic.drain(0);
    throw error;
  }
}
