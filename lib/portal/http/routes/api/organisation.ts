import { userActor } from "@/lib/core/protocol/entries";
import { done, OK } from "@/lib/core/protocol/lists";
import { organisationBody } from "@/lib/core/protocol/log-api";
import { refuseIfChanged } from "@/lib/portal/db/refuse-if-changed";
import { readOrganisationName } from "@/lib/portal/operations/log-admin/read-log";
import { personRoute } from "../../person-route";

export const organisationRoutes = [
  personRoute(
    "manage_log",
    {
      method: "POST",
      path: "/api/v1/organisation",
      summary: "Name the organisation, for reports",
      body: organisationBody,
      reply: done,
    },
    ({ commit, body }) =>
      commit(async (open, by) => {
        const organisation_name = await readOrganisationName(open);
        refuseIfChanged("The organisation's name", body.based_on, { organisation_name });
        open.append("organisation.named", userActor(by), { name: body.name });
        return OK;
      }),
  ),
];
