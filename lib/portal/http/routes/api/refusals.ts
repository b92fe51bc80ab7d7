import { refusalItem } from "@/lib/core/protocol/gates-api";
import { listOf } from "@/lib/core/protocol/lists";
import { wholeList } from "@/lib/portal/db/paging";
import { readRefusals, UNKNOWN_GATE } from "@/lib/portal/gates/refusals";
import { personRoute } from "../../person-route";

export const refusalsRoutes = [
  personRoute(
    "read",
    {
      method: "GET",
      path: "/api/v1/refusals",
      summary: "List recent refusals of requests whose token named no gate",
      reply: listOf(refusalItem),
    },
    async ({ portal }) => wholeList((await readRefusals(portal)).get(UNKNOWN_GATE) ?? []),
  ),
];
