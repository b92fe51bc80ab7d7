// The browser's side of Web Push.
import { toHex } from "@/lib/core/base/bytes";
import { deviceOf } from "../../_data/device-name";
import type { BodyOf } from "../../_data/route-types";

export interface BrowserPush {
  /** Why this browser cannot be notified, or null. */
  obstacle: string | null;
  /** The portal knows a device by this hash of its endpoint. */
  fingerprint: string | null;
}

const BLOCKED =
  "This browser blocks the portal’s notifications. " +
  "Allow them in its settings for this site, then reload.";

export async function readBrowserPush(): Promise<BrowserPush> {
  const obstacle = obstacleToPush();
  const subscription = obstacle ? null : await currentSubscription();
  const hash =
    subscription &&
    (await crypto.subtle.digest("SHA-256", new TextEncoder().encode(subscription.endpoint)));
  return { obstacle, fingerprint: hash && toHex(new Uint8Array(hash)) };
}

/** Safari asks for permission only within the click, so nothing may be awaited before this. */
export async function askPermission(): Promise<void> {
  const answer = await Notification.requestPermission();
  if (answer !== "granted") {
    throw new Error(
      answer === "denied" ? BLOCKED : "The browser’s question was closed without an answer.",
    );
  }
}

export async function subscribe(publicKey: string): Promise<BodyOf<"/api/v1/me/devices">> {
  await navigator.serviceWorker.register("/service-worker.js");
  // One that is left over may have ended at the push service, or be for another key.
  await unsubscribe();
  const { pushManager } = await navigator.serviceWorker.ready;
  const subscription = await pushManager
    .subscribe({ userVisibleOnly: true, applicationServerKey: publicKey })
    .catch(() => {
      throw new Error(
        "The browser could not subscribe with its push service. " +
          "A private window cannot, and some browsers have push turned off.",
      );
    });
  const { p256dh = "", auth = "" } = subscription.toJSON().keys ?? {};
  return {
    endpoint: subscription.endpoint,
    keys: { p256dh, auth },
    name: deviceOf(navigator.userAgent),
  };
}

export async function unsubscribe(): Promise<void> {
  await (await currentSubscription())?.unsubscribe();
}

async function currentSubscription(): Promise<PushSubscription | null> {
  const registration = await navigator.serviceWorker.getRegistration();
  return (await registration?.pushManager.getSubscription()) ?? null;
}

function obstacleToPush(): string | null {
  if (!isSecureContext) return "Browsers allow notifications only over https, or on localhost.";
  if ("serviceWorker" in navigator && "PushManager" in window && "Notification" in window) {
    return Notification.permission === "denied" ? BLOCKED : null;
  }
  return (
    "This browser has no Web Push. " +
    "On an iPhone or iPad, choose Share, then Add to Home Screen, " +
    "and open Holdpoint from there."
  );
}
