// One server's socket to one Slack app. Every server keeps its own, since Slack sends each press to
// just one of an app's sockets, and any server can answer it.
import type { Socket } from "node:net";
import { SocketModeClient } from "@slack/socket-mode";
import { Agent } from "undici";
import { pause } from "@/lib/core/system/pause";
import { visibleLine } from "@/lib/core/wording/action-sentence";
import type { Portal } from "@/lib/portal/log/log";
import { openConnection } from "@/lib/portal/notify/post";
import { pauseSeconds } from "@/lib/portal/notify/retry-times";
import { ATTEMPT_MS } from "@/lib/portal/notify/send";
import {
  callSlack,
  clientOptions,
  SILENT,
  type SlackAppAccess,
  slackFailure,
} from "@/lib/portal/notify/slack/api";
import { Undelivered, within } from "@/lib/portal/notify/undelivered";
import { answerSlack, type App, type Envelope } from "./answer-slack";
import type { Installation } from "./payloads";

export interface SocketState {
  installation: Installation | null;
  isConnected: boolean;
  error: string | null;
}

/** One that lasted this long was sound, and was only renewed. */
const SOUND_AFTER_MS = 60_000;
/** Presses are lost while there is no socket, so the pauses stay short. */
const LONGEST_PAUSE_SECONDS = 60;

export class SlackSocket {
  state: SocketState = { installation: null, isConnected: false, error: null };
  readonly #stopping = new AbortController();
  readonly #answers = new Set<Promise<void>>();
  readonly #running: Promise<void>;

  constructor(
    private readonly portal: Portal,
    private readonly access: SlackAppAccess,
  ) {
    this.#running = this.#keepConnected();
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.#running;
    await Promise.all(this.#answers);
  }

  /**
   * The library's own reconnecting is off. When the network is down it gives up with a rejection
   * that nothing can catch, which would end the portal.
   */
  async #keepConnected(): Promise<void> {
    const { signal } = this.#stopping;
    const { logger, settings } = this.portal;
    let failures = 0;
    while (!signal.aborted) {
      const began = performance.now();
      let error: string | null = null;
      try {
        await this.#serve();
      } catch (thrown) {
        error = slackFailure(thrown).message;
      }
      if (signal.aborted) return;
      failures = performance.now() - began > SOUND_AFTER_MS ? 0 : failures + 1;
      if (failures > 1) error ??= "Slack keeps closing the socket. An app can have only 10.";
      if (error && error !== this.state.error) {
        logger.warn({ cause: error }, "The socket to Slack is down, and will be tried again.");
      }
      this.state = { ...this.state, isConnected: false, error };
      const seconds = failures && Math.min(pauseSeconds(failures), LONGEST_PAUSE_SECONDS);
      await pause(seconds * settings.notifyTimes.retryUnitMs, signal);
    }
  }

  /** Connects, and answers until the socket closes. */
  async #serve(): Promise<void> {
    const { portal } = this;
    const installation = await this.#readInstallation();
    const ending = new AbortController();
    const route = routeToSlack(portal, ending.signal);
    const client = new SocketModeClient({
      appToken: this.access.appToken,
      autoReconnectEnabled: false,
      logger: SILENT,
      clientOptions: clientOptions(portal, ending.signal),
      dispatcher: route.dispatcher,
    });
    const app: App = { portal, installation, call: (work) => this.#call(work) };
    client.on("slack_event", (envelope: Envelope) => this.#answer(app, envelope));
    const closed = new Promise((resolve) => client.once("disconnected", resolve));
    const end = (): void => void client.disconnect();
    try {
      await within(ATTEMPT_MS, this.#stopping.signal, (limit) =>
        Promise.race([client.start(), aborted(limit).then(() => Promise.reject(route.failure))]),
      ).catch((error: unknown) => {
        throw error ?? route.failure;
      });
      this.state = { installation, isConnected: true, error: null };
      this.#stopping.signal.addEventListener("abort", end, { signal: ending.signal });
      if (!this.#stopping.signal.aborted) await closed;
    } finally {
      end();
      ending.abort();
      await route.close();
    }
  }

  async #readInstallation(): Promise<Installation> {
    const found = await this.#call(({ auth }) => auth.test());
    if (found.is_enterprise_install || !found.team_id) {
      throw new Undelivered("Install the app in one workspace, and not for a whole organisation.");
    }
    const name = visibleLine(found.team ?? found.team_id);
    return { workspace: found.team_id, name, enterprise: found.enterprise_id ?? null };
  }

  #call<Result>(work: Parameters<typeof callSlack<Result>>[3]): Promise<Result> {
    return within(ATTEMPT_MS, this.#stopping.signal, (signal) =>
      callSlack(this.portal, this.access, signal, work),
    );
  }

  #answer(app: App, envelope: Envelope): void {
    const answer = answerSlack(app, envelope)
      .catch((error: unknown) => this.portal.logger.warn({ error }, "Slack was not answered."))
      .finally(() => this.#answers.delete(answer));
    this.#answers.add(answer);
  }
}

interface Route {
  dispatcher: Agent;
  /** Why the socket did not open, which the library does not pass on. */
  failure: Undelivered;
  close(): Promise<void>;
}

/** Takes the socket through the portal's proxy and its rules on addresses. */
function routeToSlack(portal: Portal, signal: AbortSignal): Route {
  const sockets: Socket[] = [];
  const open = async (target: URL): Promise<Socket> => {
    if (target.protocol !== new URL(portal.settings.slackApiUrl).protocol) {
      throw new Undelivered("Slack offered a socket that is not encrypted.");
    }
    const socket = await openConnection(portal, target, signal);
    sockets.push(socket);
    return socket;
  };
  const route: Route = {
    failure: new Undelivered("Slack did not accept the socket."),
    dispatcher: new Agent({
      connect({ protocol, host }, done) {
        open(new URL(`${protocol}//${host}`)).then(
          (socket) => done(null, socket),
          (error: unknown) => {
            route.failure = slackFailure(error);
            done(route.failure, null);
          },
        );
      },
    }),
    async close() {
      // Slack leaves the connection open after a socket's closing handshake.
      for (const socket of sockets) socket.destroy();
      await route.dispatcher.destroy();
    },
  };
  return route;
}

function aborted(signal: AbortSignal): Promise<unknown> {
  if (signal.aborted) return Promise.resolve();
  return new Promise((resolve) => signal.addEventListener("abort", resolve));
}
