import dns from "node:dns";
import { once } from "node:events";
import {
  type ClientRequest,
  type IncomingMessage,
  type OutgoingHttpHeaders,
  request as httpRequest,
  STATUS_CODES,
} from "node:http";
import { request as httpsRequest } from "node:https";
import { connect, isIP, type LookupFunction, type Socket } from "node:net";
import { connect as secureConnect } from "node:tls";
import { hostOf, portOf, type Proxy, proxyFor } from "@/lib/core/system/proxy";
import { openTunnel, requestThrough } from "@/lib/core/system/through-proxy";
import type { Platform } from "@/lib/portal/db/platform";
import { isPublicAddress } from "./public-address";
import { retryAfterSeconds } from "./retry-times";
import { networkFailure, Undelivered } from "./undelivered";

interface Answer {
  status: number;
  /** The beginning of the body. */
  text: string;
  retryAfterSeconds?: number;
}

const LONGEST_REPLY = 4096;
/** Behind a proxy, a look-up of an outside name may never be answered. */
const LOOKUP_MS = 3000;
const INSIDE_NAME = /^[^.]+\.?$|\.(localhost|local|localdomain|internal|lan|home\.arpa|svc)\.?$/;

/**
 * The one way out for a notification over HTTP. It follows no redirect. Without a proxy, it connects
 * only to an address that it has checked.
 */
export async function post(
  { settings }: Platform,
  url: string,
  headers: OutgoingHttpHeaders,
  body: string | Buffer,
  signal: AbortSignal,
  longestReply: number = LONGEST_REPLY,
): Promise<Answer> {
  const target = new URL(url);
  const isGuarded = !settings.allowPrivateWebhooks;
  try {
    const request = await begin(target, headers, isGuarded, signal);
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      // A reply that switches protocols ends the request with neither a response nor an error.
      request.on("error", reject).on("close", reject).on("response", resolve).end(body);
    });
    return {
      status: response.statusCode ?? 0,
      retryAfterSeconds: retryAfterSeconds(response.headers["retry-after"], Date.now()),
      text: await beginningOf(response, longestReply),
    };
  } catch (error) {
    throw networkFailure(error, signal);
  }
}

async function begin(
  target: URL,
  headers: OutgoingHttpHeaders,
  isGuarded: boolean,
  signal: AbortSignal,
): Promise<ClientRequest> {
  const options = { method: "POST", headers: { "User-Agent": "Holdpoint", ...headers }, signal };
  const { proxy, lookup } = await wayTo(target, isGuarded);
  if (proxy) return requestThrough(proxy, target, options);
  const request = target.protocol === "https:" ? httpsRequest : httpRequest;
  return request(target, { ...options, agent: false, lookup });
}

/** A connection for a WebSocket, which goes the way that `post` would. */
export async function openConnection(
  { settings }: Platform,
  target: URL,
  signal: AbortSignal,
): Promise<Socket> {
  const isSecure = target.protocol === "https:";
  let socket: Socket | undefined;
  try {
    const { proxy, lookup } = await wayTo(target, !settings.allowPrivateWebhooks);
    const host = hostOf(target);
    const options = { host, port: Number(portOf(target)), lookup };
    if (proxy) socket = await openTunnel(proxy, target, { signal });
    else if (isSecure) socket = secureConnect({ ...options, servername: isIP(host) ? "" : host });
    else socket = connect(options);
    await once(socket, isSecure ? "secureConnect" : "connect", { signal });
    return socket;
  } catch (error) {
    socket?.destroy();
    throw networkFailure(error, signal);
  }
}

async function wayTo(
  target: URL,
  isGuarded: boolean,
): Promise<{ proxy: Proxy | null; lookup?: LookupFunction }> {
  const host = hostOf(target);
  // Node looks up names only, so a literal address never reaches `lookUpPublic`.
  if (isGuarded && isIP(host) && !isPublicAddress(host)) throw privateDestination();
  const proxy = proxyFor(target);
  if (proxy && isGuarded && !isIP(host)) await guardProxiedName(target);
  return { proxy, lookup: isGuarded ? lookUpPublic : undefined };
}

/**
 * The proxy looks the name up itself, and may get another answer than ours, or the only one. So TLS
 * must bind the name: a private server has no certificate for a name that an outsider points at it.
 */
async function guardProxiedName({ protocol, hostname }: URL): Promise<void> {
  if (protocol !== "https:") {
    throw new Undelivered(
      "Through a proxy, a plain http destination cannot be told from a private one. " +
        "Use https, list the host in NO_PROXY, or set HOLDPOINT_ALLOW_PRIVATE_WEBHOOKS=true.",
      { isFinal: true },
    );
  }
  if (INSIDE_NAME.test(hostname)) throw privateDestination();
  const failure = await new Promise((resolve) => {
    setTimeout(resolve, LOOKUP_MS).unref();
    lookUpPublic(hostname, {}, resolve);
  });
  if (failure instanceof Undelivered) throw failure;
}

export function isAccepted({ status }: Answer): boolean {
  return status >= 200 && status < 300;
}

/** A fault in the request, which the same request would meet again. */
export function isRejected({ status }: Answer): boolean {
  return status >= 400 && status < 500 && status !== 408 && status !== 429;
}

export function refusedBy(
  who: string,
  { status, retryAfterSeconds }: Answer,
  isFinal: boolean,
  words: string = STATUS_CODES[status] ?? "",
): Undelivered {
  const redirect = status >= 300 && status < 400 ? " Redirects are not followed." : "";
  const answered = `${who} answered ${status} ${words}`.trim();
  return new Undelivered(`${answered}.${redirect}`, { isFinal, retryAfterSeconds });
}

/**
 * The socket uses the very addresses that were checked, so a name cannot change its answer in
 * between.
 */
const lookUpPublic: LookupFunction = (host, options, callback) => {
  dns.lookup(host, { ...options, all: true }, (error, found) => {
    const first = found?.[0];
    if (error || !first) callback(error ?? new Error("No address."), "");
    else if (!found.every(({ address }) => isPublicAddress(address))) {
      callback(privateDestination(), "");
    } else callback(null, options.all ? found : first.address, first.family);
  });
};

function privateDestination(): Undelivered {
  return new Undelivered(
    "The destination is a private or loopback address. " +
      "To allow those, set HOLDPOINT_ALLOW_PRIVATE_WEBHOOKS=true.",
    { isFinal: true },
  );
}

async function beginningOf(response: IncomingMessage, longest: number): Promise<string> {
  let text = "";
  try {
    for await (const chunk of response.setEncoding("utf8")) {
      text += chunk;
      if (text.length >= longest) break;
    }
  } catch {
    // The status has already said what became of the message.
  }
  return text.slice(0, longest);
}
