import {
  erasureBody,
  erasurePreview,
  erasurePreviewQuery,
  erasureReply,
} from "@/lib/core/protocol/retention-api";
import { eraseAction, previewErasure } from "@/lib/portal/operations/retention/erase-action";
import { personRoute } from "../../person-route";

export const erasuresRoutes = [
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
