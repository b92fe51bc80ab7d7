import {
  channelChangeBody,
  channelItem,
  deliveryItem,
  deliveryQuery,
  deviceItem,
  newChannelBody,
  newDeviceBody,
  pushKey,
  savedChannel,
  testResult,
} from "@/lib/core/protocol/channels-api";
import { userActor } from "@/lib/core/protocol/entries";
import { done, listOf, OK } from "@/lib/core/protocol/lists";
import { wholeList } from "@/lib/portal/db/paging";
import { removeChannel, saveChannel } from "@/lib/portal/notify/change-channel";
import { addDevice, listDevices, removeDevice, testDevice } from "@/lib/portal/notify/devices";
import { listDeliveries } from "@/lib/portal/notify/history";
import { findChannel, listChannels } from "@/lib/portal/notify/read-channels";
import { testChannel } from "@/lib/portal/notify/send-now";
import { vapidKeys } from "@/lib/portal/notify/send-push";
import { personRoute } from "../person-route";
import type { Route } from "../route";

export const channelRoutes: Route[] = [
  personRoute(
    "read",
    {
      method: "GET",
      path: "/api/v1/channels",
      summary: "List notification channels",
      reply: listOf(channelItem),
    },
    async ({ portal }) => wholeList(await listChannels(portal)),
  ),
  personRoute(
    "manage_channels",
    {
      method: "POST",
      path: "/api/v1/channels",
      summary: "Add a channel; a webhook's secret is shown only now",
      body: newChannelBody,
      reply: savedChannel,
      status: 201,
    },
    ({ commit, body }) => commit((open, by) => saveChannel(open, userActor(by), null, body)),
  ),
  personRoute(
    "manage_channels",
    {
      method: "POST",
      path: "/api/v1/channels/{id}",
      summary: "Change a channel; what is left out stays",
      body: channelChangeBody,
      reply: savedChannel,
    },
    ({ commit, id, body }) => commit((open, by) => saveChannel(open, userActor(by), id, body)),
  ),
  personRoute(
    "manage_channels",
    {
      method: "POST",
      path: "/api/v1/channels/{id}/remove",
      summary: "Remove a channel",
      reply: done,
    },
    ({ commit, id }) => commit((open, by) => removeChannel(open, userActor(by), id)).then(() => OK),
  ),
  personRoute(
    "manage_channels",
    {
      method: "POST",
      path: "/api/v1/channels/{id}/test",
      summary: "Send a test message, and wait for the outcome",
      reply: testResult,
    },
    async ({ portal, person, id, signal }) =>
      testChannel(portal, await findChannel(portal, id), { member: person.id }, signal),
  ),
  personRoute(
    "read",
    {
      method: "GET",
      path: "/api/v1/deliveries",
      summary: "List the last 30 days' notifications, newest first",
      query: deliveryQuery,
      reply: listOf(deliveryItem),
    },
    ({ portal, query }) => listDeliveries(portal, query),
  ),
  personRoute(
    "manage_own_account",
    {
      method: "GET",
      path: "/api/v1/me/push-key",
      summary: "The key with which a browser subscribes to Web Push",
      reply: pushKey,
    },
    async ({ portal }) => ({
      public_key: vapidKeys(portal).publicKey,
    }),
  ),
  personRoute(
    "manage_own_account",
    {
      method: "GET",
      path: "/api/v1/me/devices",
      summary: "List your devices",
      reply: listOf(deviceItem),
    },
    async ({ portal, person }) => wholeList(await listDevices(portal, person)),
  ),
  personRoute(
    "manage_own_account",
    {
      method: "POST",
      path: "/api/v1/me/devices",
      summary: "Have a device notified by Web Push",
      body: newDeviceBody,
      reply: deviceItem,
      status: 201,
    },
    ({ commit, body }) => commit((open, by) => addDevice(open, by, body)),
  ),
  personRoute(
    "manage_own_account",
    {
      method: "POST",
      path: "/api/v1/me/devices/{id}/remove",
      summary: "Stop notifying a device",
      reply: done,
    },
    ({ portal, person, id }) => removeDevice(portal, person, id).then(() => OK),
  ),
  personRoute(
    "manage_own_account",
    {
      method: "POST",
      path: "/api/v1/me/devices/{id}/test",
      summary: "Send a device a test message",
      reply: testResult,
    },
    ({ portal, person, id, signal }) => testDevice(portal, person, id, signal),
  ),
];
