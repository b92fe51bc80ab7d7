import { userActor } from "@/lib/core/protocol/entries";
import { retention, retentionBody } from "@/lib/core/protocol/retention-api";
import { refuseIfChanged } from "@/lib/portal/db/refuse-if-changed";
import { readRetention } from "@/lib/portal/operations/retention/retention-time";
import { personRoute } from "../../person-route";

export const retentionRoutes = [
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
];
