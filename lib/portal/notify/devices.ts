import { ECDH, timingSafeEqual } from "node:crypto";
import { toHex } from "@/lib/core/base/bytes";
import { Refusal } from "@/lib/core/base/errors";
import { newId } from "@/lib/core/base/ids";
import { formatTime } from "@/lib/core/base/time";
import { sha256 } from "@/lib/core/crypto/primitives";
import type {
  DeviceItem,
  DeviceRenewalBody,
  NewDeviceBody,
  TestResult,
} from "@/lib/core/protocol/channels-api";
import { invalidField } from "@/lib/core/protocol/check-input";
import { PORTAL } from "@/lib/core/protocol/entries";
import type { Person } from "@/lib/core/protocol/permissions";
import type { Platform, Reader } from "@/lib/portal/db/platform";
import type { Portal } from "@/lib/portal/log/log";
import { decryptSecret, encryptSecret } from "@/lib/portal/db/stored-secrets";
import type { Commit } from "@/lib/portal/log/commit";
import { defineSetting, readSetting } from "@/lib/portal/log/read-settings";
import type { Device } from "@/prisma/generated/client";
import { saveChannel } from "./change-channel";
import { push } from "./channels/push";
import { testChannel } from "./send-now";

type Subscription = DeviceRenewalBody["new"];

const MOST_DEVICES = 10;

/**
 * The first device brings the push channel into being. A browser belongs to whoever subscribed it
 * last.
 */
export async function addDevice(
  commit: Commit,
  person: Person,
  { endpoint, keys, name }: NewDeviceBody,
): Promise<DeviceItem> {
  const { db, orgId, platform } = commit;
  checkSubscription(platform, { endpoint, keys }, []);
  const fingerprint = toHex(sha256(endpoint));
  await db.device.deleteMany({ where: { orgId, fingerprint } });
  if ((await db.device.count({ where: { orgId, memberId: person.id } })) >= MOST_DEVICES) {
    throw new Refusal(
      "invalid_request",
      `You can have at most ${MOST_DEVICES} devices. Remove one first.`,
    );
  }
  if (!(await db.channel.findFirst({ where: { orgId, type: push.type } }))) {
    await startPushChannel(commit);
  }
  const id = newId("device");
  const encryptedSubscription = encryptSecret(platform, id, JSON.stringify({ endpoint, keys }));
  return itemOf(
    await db.device.create({
      data: {
        id,
        orgId,
        memberId: person.id,
        name,
        fingerprint,
        encryptedSubscription,
        createdAt: commit.time,
      },
    }),
  );
}

/**
 * A browser may replace a subscription while nobody is signed in. The old one's secret, which only
 * that browser and the portal know, shows whose device it is.
 */
export async function renewDevice(platform: Platform, body: DeviceRenewalBody): Promise<void> {
  const { db, orgId } = platform;
  checkSubscription(platform, body.new, ["new"]);
  const old = { orgId, fingerprint: toHex(sha256(body.old.endpoint)) };
  const device = await db.device.findFirst({ where: old });
  if (!device || !hasSecret(platform, device, body.old.keys.auth)) throw noSuchDevice();
  const { id } = device;
  const fingerprint = toHex(sha256(body.new.endpoint));
  if (await db.device.findFirst({ where: { orgId, fingerprint, id: { not: id } } })) {
    throw new Refusal("already_exists", "Another device has the new subscription.");
  }
  const encryptedSubscription = encryptSecret(platform, id, JSON.stringify(body.new));
  await db.device.updateMany({ where: old, data: { fingerprint, encryptedSubscription } });
}

export async function listDevices({ db, orgId }: Reader, person: Person): Promise<DeviceItem[]> {
  return (
    await db.device.findMany({
      where: { orgId, memberId: person.id },
      orderBy: { createdAt: "asc" },
    })
  ).map(itemOf);
}

export async function removeDevice(
  { db, orgId }: Reader,
  person: Person,
  id: string,
): Promise<void> {
  if ((await db.device.deleteMany({ where: { orgId, memberId: person.id, id } })).count === 0) {
    throw noSuchDevice();
  }
}

export async function testDevice(
  platform: Portal,
  person: Person,
  id: string,
  signal: AbortSignal,
): Promise<TestResult> {
  const { db, orgId } = platform;
  const channel = await db.channel.findFirst({ where: { orgId, type: push.type } });
  if (!channel || !(await db.device.findFirst({ where: { orgId, memberId: person.id, id } }))) {
    throw noSuchDevice();
  }
  return testChannel(platform, channel, { member: person.id, device: id }, signal);
}

/** Deletes the devices of members who have left. Nothing is sent to those meanwhile. */
export async function forgetOrphanedDevices({ db, orgId }: Reader): Promise<void> {
  await db.$executeRaw`
    DELETE FROM device USING member
    WHERE device.org_id = ${orgId} AND member.id = device.member_id
      AND member.removed_at IS NOT NULL`;
}

const HAS_HAD_PUSH = defineSetting(["channel.saved"], (entries) =>
  entries.some(({ data }) => data.type === push.type),
);

async function startPushChannel(commit: Commit): Promise<void> {
  const wasRemoved = await readSetting(commit, HAS_HAD_PUSH);
  if (wasRemoved) {
    throw new Refusal(
      "forbidden",
      "An admin has turned Web Push off. It works again once one adds that channel.",
    );
  }
  await saveChannel(commit, PORTAL, null, { type: push.type });
}

function checkSubscription(
  { settings }: Platform,
  { endpoint, keys }: Subscription,
  path: string[],
): void {
  if (!endpoint.startsWith("https:") && !settings.allowPrivateWebhooks) {
    throw invalidField([...path, "endpoint"], "must be an https URL");
  }
  if (!isOnCurve(keys.p256dh)) {
    throw invalidField([...path, "keys", "p256dh"], "must be a P-256 public key");
  }
}

function hasSecret(
  platform: Platform,
  { id, encryptedSubscription }: Device,
  auth: string,
): boolean {
  const { keys } = JSON.parse(decryptSecret(platform, id, encryptedSubscription)) as Subscription;
  return timingSafeEqual(sha256(keys.auth), sha256(auth));
}

function isOnCurve(publicKey: string): boolean {
  try {
    ECDH.convertKey(publicKey, "prime256v1", "base64url");
    return true;
  } catch {
    return false;
  }
}

function itemOf({ id, name, fingerprint, createdAt }: Device): DeviceItem {
  return { id, name, fingerprint, created_at: formatTime(createdAt) };
}

function noSuchDevice(): Refusal {
  return new Refusal("not_found", "You have no such device.");
}
