import { userActor } from "@/lib/core/protocol/entries";
import {
  erasureBody,
  erasurePreview,
  erasurePreviewQuery,
  erasureReply,
  retention,
  retentionBody,
} from "@/lib/core/protocol/retention-api";
import { refuseIfChanged } from "@/lib/portal/db/refuse-if-changed";
import { eraseAction, previewErasure } from "@/lib/portal/operations/retention/erase-action";
import { readRetention } from "@/lib/portal/operations/retention/retention-time";
import { personRoute } from "../person-route";
import type { Route } from "../route";

export const retentionRoutes: Route[] = [
  personRoute(
    "read",
    {
      method: "GET",
      path: "/api/v1/retention",
      summary: "Read how long commands are kept",
      reply: retention,
    },
    ({ portal }) => readRetention(portal),
  ),
  personRoute(
    "erase",
    {
      method: "POST",
      path: "/api/v1/retention",
      summary: "Erase commands after so many days, or with null never",
      body: retentionBody,
      reply: retention,
    },
    ({ commit, body }) =>
      commit(async (open, by) => {
        const { days } = await readRetention(open);
        refuseIfChanged("How long commands are kept", body.based_on, { days });
        open.append("retention.set", userActor(by), { days: body.days });
        return readRetention(open);
      }),
  ),
  personRoute(
    "erase",
    {
      method: "POST",
      path: "/api/v1/erasures",
      summary: "Erase every copy of an action's command for good, which first ends their holds",
      body: erasureBody,
      reply: erasureReply,
      status: 201,
    },
    ({ commit, body }) => eraseAction(commit, body),
  ),
  personRoute(
    "erase",
    {
      method: "GET",
      path: "/api/v1/erasures/preview",
      summary: "Count the copies that erasing an action's command would take",
      query: erasurePreviewQuery,
      reply: erasurePreview,
    },
    ({ portal, query }) => portal.log.snapshot((reader) => previewErasure(reader, query.entry)),
  ),
];
