import { savedChannel, testResult } from "@/lib/core/protocol/channels-api";
import { userActor } from "@/lib/core/protocol/entries";
import { done, listOf, OK } from "@/lib/core/protocol/lists";
import { wholeList } from "@/lib/portal/db/paging";
import { removeChannel, saveChannel } from "@/lib/portal/notify/change-channel";
import {
  channelChangeBody,
  channelItem,
  newChannelBody,
} from "@/lib/portal/notify/channel-schemas";
import { findChannel, listChannels } from "@/lib/portal/notify/read-channels";
import { testChannel } from "@/lib/portal/notify/send-now";
import { withProgress } from "@/lib/portal/stream/progress";
import { personRoute } from "../../person-route";

export const channelsRoutes = [
  personRoute(
    "read",
    {
      method: "GET",
      path: "/api/v1/channels",
      summary: "List notification channels",
      reply: listOf(channelItem),
    },
    async ({ portal }) => wholeList(await withProgress(portal, await listChannels(portal))),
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
];
