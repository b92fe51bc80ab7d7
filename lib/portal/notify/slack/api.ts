// Slack's own client, over the portal's one way out. It is loaded only when it is first needed.
import type { FetchFunction, Logger, LogLevel, WebClient, WebClientOptions } from "@slack/web-api";
import type { Platform } from "@/lib/portal/db/platform";
import { isRejected, post, refusedBy } from "../post";
import { Undelivered } from "../undelivered";

export interface SlackAppAccess {
  botToken: string;
  appToken: string;
  room: string;
}

/** A reply repeats the message or form that was sent. */
const LONGEST_REPLY = 2 ** 20;

/** The libraries would log payloads, and the socket's address, which holds a ticket. */
export const SILENT: Logger = {
  debug() {},
  info() {},
  warn() {},
  error() {},
  setLevel() {},
  setName() {},
  getLevel: () => "error" as LogLevel,
};

/** What an admin can mend, so the call is tried again. */
const MENDABLE = new Map([
  ["invalid_auth", "a token is wrong"],
  ["token_revoked", "a token was revoked"],
  ["token_expired", "a token has expired, so turn token rotation off"],
  ["account_inactive", "the app was removed from the workspace"],
  ["not_allowed_token_type", "a token is of the wrong kind"],
  ["missing_scope", "the bot token needs chat:write, and the app-level token connections:write"],
  ["channel_not_found", "there is no such channel, or the app has not been invited to it"],
  ["not_in_channel", "invite the app to the channel"],
  ["is_archived", "the channel is archived"],
  ["restricted_action", "an admin of the workspace forbids these posts"],
  ["expired_trigger_id", "the form was not opened within 3 seconds"],
]);
const FINAL = new Map([
  ["invalid_blocks", "it could not read the message"],
  ["msg_too_long", "the message is too long"],
  ["message_not_found", "the message was deleted"],
  ["cant_update_message", "the message is another app's"],
  ["edit_window_closed", "the message can no longer be edited"],
]);

/** It never retries by itself, since its callers keep their own times. */
export function clientOptions(platform: Platform, signal: AbortSignal): WebClientOptions {
  const fetch: FetchFunction = async (url, { headers = {}, body } = {}) => {
    const text = typeof body === "string" ? body : "";
    const answer = await post(platform, String(url), headers, text, signal, LONGEST_REPLY);
    if (answer.status !== 200) throw refusedBy("Slack", answer, isRejected(answer));
    return new Response(answer.text);
  };
  const slackApiUrl = platform.settings.slackApiUrl;
  return { fetch, slackApiUrl, logger: SILENT, retryConfig: { retries: 0 } };
}

/** Throws only `Undelivered`, which has no token and none of Slack's reply. */
export async function callSlack<Result>(
  platform: Platform,
  { botToken }: SlackAppAccess,
  signal: AbortSignal,
  call: (client: WebClient) => Promise<Result>,
): Promise<Result> {
  const { WebClient } = await import("@slack/web-api");
  try {
    return await call(new WebClient(botToken, clientOptions(platform, signal)));
  } catch (error) {
    throw slackFailure(error);
  }
}

export function slackFailure(error: unknown): Undelivered {
  if (error instanceof Undelivered) return error;
  const { original, data } = (error ?? {}) as { original?: unknown; data?: { error?: unknown } };
  if (original instanceof Undelivered) return original;
  const code = data?.error;
  // Only what has the shape of an error's code is repeated.
  if (typeof code !== "string" || !/^[a-z_]{1,40}$/.test(code)) {
    return new Undelivered("Slack's answer could not be read.");
  }
  const meaning = MENDABLE.get(code) ?? FINAL.get(code);
  return new Undelivered(`Slack answered ${code}${meaning ? `: ${meaning}` : ""}.`, {
    isFinal: FINAL.has(code),
  });
}
