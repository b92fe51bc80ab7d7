import { done, listOf, OK } from "@/lib/core/protocol/lists";
import type { Person } from "@/lib/core/protocol/permissions";
import {
  ruleBody,
  type RuleBody,
  ruleChangeBody,
  ruleItem,
  type RuleItem,
} from "@/lib/core/protocol/rules-api";
import { wholeList } from "@/lib/portal/db/paging";
import { refuseIfChanged } from "@/lib/portal/db/refuse-if-changed";
import {
  findRule,
  readRulesToShow,
  removeRule,
  ruleItemsOf,
  saveRule,
} from "@/lib/portal/holds/approval-rules";
import type { Commit } from "@/lib/portal/log/commit";
import { personRoute } from "../../person-route";

export const approvalRulesRoutes = [
  personRoute(
    "read",
    {
      method: "GET",
      path: "/api/v1/approval-rules",
      summary: "List approval rules",
      reply: listOf(ruleItem),
    },
    async ({ portal }) => wholeList(await ruleItemsOf(portal, await readRulesToShow(portal))),
  ),
  personRoute(
    "manage_rules",
    {
      method: "POST",
      path: "/api/v1/approval-rules",
      summary: "Add a rule, for holds that open from now on",
      body: ruleBody,
      reply: ruleItem,
      status: 201,
    },
    ({ commit, body }) => commit((open, by) => save(open, by, null, body)),
  ),
  personRoute(
    "manage_rules",
    {
      method: "POST",
      path: "/api/v1/approval-rules/{id}",
      summary: "Replace a rule, for holds that open from now on",
      body: ruleChangeBody,
      reply: ruleItem,
    },
    ({ commit, id, body: { based_on, ...rule } }) =>
      commit(async (open, by) => {
        refuseIfChanged("This rule", based_on, await findRule(open, id));
        return save(open, by, id, rule);
      }),
  ),
  personRoute(
    "manage_rules",
    {
      method: "POST",
      path: "/api/v1/approval-rules/{id}/remove",
      summary: "Remove a rule; open holds keep it",
      reply: done,
    },
    ({ commit, id }) => commit((open, by) => removeRule(open, by, id)).then(() => OK),
  ),
];

async function save(
  commit: Commit,
  by: Person,
  id: string | null,
  body: RuleBody,
): Promise<RuleItem> {
  return (await ruleItemsOf(commit, [await saveRule(commit, by, id, body)]))[0] as RuleItem;
}
