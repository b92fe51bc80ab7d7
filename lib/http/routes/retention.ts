import { refuseIfChanged } from "@/lib/platform/refuse-if-changed";
import { userActor } from "@/lib/protocol/entries";
import { erasureBody, erasureReply, retention, retentionBody } from "@/lib/protocol/retention-api";
import { eraseAction } from "@/lib/retention/erase-action";
import { readRetention } from "@/lib/retention/retention-time";
import { personRoute } from "../person-route";
import type { Route } from "../route";

export const retentionRoutes: Route[] = [
  personRoute("read", { method: "GET", path: "/api/v1/retention", summary: "Read how long commands are kept", reply: retention }, ({ portal }) => readRetention(portal)),
  personRoute("erase", { method: "POST", path: "/api/v1/retention", summary: "Erase commands after so many days, or with null never", body: retentionBody, reply: retention }, ({ commit, body }) =>
    commit(async (open, by) => {
      const { days } = await readRetention(open);
      refuseIfChanged("How long commands are kept", body.based_on, { days });
      open.append("retention.set", userActor(by), { days: body.days });
      return readRetention(open);
    }),
  ),
  personRoute(
    "erase",
    { method: "POST", path: "/api/v1/erasures", summary: "Erase an action's command for good, which first ends its hold", body: erasureBody, reply: erasureReply, status: 201 },
    ({ commit, body }) => commit((open, by) => eraseAction(open, by, body)),
  ),
];
