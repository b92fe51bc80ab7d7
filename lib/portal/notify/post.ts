import { lookup } from "node:dns";
import {
  type IncomingMessage,
  type OutgoingHttpHeaders,
  request as httpRequest,
  STATUS_CODES,
} from "node:http";
import { request as httpsRequest } from "node:https";
import { isIP, type LookupFunction } from "node:net";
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

/**
 * The one way out over HTTP. It follows no redirect, and connects only to an address that it has
 * checked.
 */
export async function post(
  { settings }: Platform,
  url: string,
  headers: OutgoingHttpHeaders,
  body: string | Buffer,
  signal: AbortSignal,
): Promise<Answer> {
  const target = new URL(url);
  const host = target.hostname.replace(/^\[|\]$/g, "");
  const isGuarded = !settings.allowPrivateWebhooks;
  // Node looks up names only, so a literal address never reaches `lookUpPublic`.
  if (isGuarded && isIP(host) && !isPublicAddress(host)) throw privateDestination();
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const options = {
        method: "POST",
        headers: { "User-Agent": "Holdpoint", ...headers },
        agent: false,
        signal,
        lookup: isGuarded ? lookUpPublic : undefined,
      };
      const request = (target.protocol === "https:" ? httpsRequest : httpRequest)(
        target,
        options,
        resolve,
      );
      // A reply that switches protocols ends the request with neither a response nor an error.
      request.on("error", reject).on("close", reject).end(body);
    });
    return {
      status: response.statusCode ?? 0,
      retryAfterSeconds: retryAfterSeconds(response.headers["retry-after"], Date.now()),
      text: await beginningOf(response),
    };
  } catch (error) {
    throw networkFailure(error, signal);
  }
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
  lookup(host, { ...options, all: true }, (error, found) => {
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

async function beginningOf(response: IncomingMessage): Promise<string> {
  let text = "";
  try {
    for await (const chunk of response.setEncoding("utf8")) {
      text += chunk;
      if (text.length >= LONGEST_REPLY) break;
    }
  } catch {
    // The status has already said what became of the message.
  }
  return text.slice(0, LONGEST_REPLY);
}
