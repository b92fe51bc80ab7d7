import { channelTypeItem } from "@/lib/core/protocol/channel-types-api";
import { listOf } from "@/lib/core/protocol/lists";
import { wholeList } from "@/lib/portal/db/paging";
import { listChannelTypes } from "@/lib/portal/notify/channel-schemas";
import { personRoute } from "../../person-route";

export const channelTypesRoutes = [
  personRoute(
    "read",
    {
      method: "GET",
      path: "/api/v1/channel-types",
      summary: "Describe each type of channel, and its form",
      reply: listOf(channelTypeItem),
    },
    async () => wholeList(listChannelTypes()),
  ),
];
