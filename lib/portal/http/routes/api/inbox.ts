import { Refusal } from "@/lib/core/base/errors";
import { commentBody, decidedHold, decisionBody } from "@/lib/core/protocol/deciding-api";
import { actionView, holdItem, type HoldItem, inboxQuery } from "@/lib/core/protocol/inbox-api";
import { needlessBody } from "@/lib/core/protocol/insights-api";
import { done, listOf, OK } from "@/lib/core/protocol/lists";
import { inboxDetail } from "@/lib/core/protocol/tasks-api";
import { readGrantOfHold } from "@/lib/portal/grants/read-grants";
import { commentOnHold } from "@/lib/portal/holds/comment-on-hold";
import { decideHolds } from "@/lib/portal/holds/decide-hold";
import { holdItemsOf } from "@/lib/portal/holds/hold-items";
import { liftDenial } from "@/lib/portal/holds/lift-denial";
import { listHolds } from "@/lib/portal/holds/list-holds";
import { markNeedless } from "@/lib/portal/holds/mark-needless";
import { readHold } from "@/lib/portal/holds/read-hold";
import { revealSecrets } from "@/lib/portal/holds/reveal-secrets";
import { withTask } from "@/lib/portal/tasks/read-task";
import type { Hold } from "@/prisma/generated/client";
import { personRoute } from "../../person-route";

export const inboxRoutes = [
  personRoute(
    "read_own",
    {
      method: "GET",
      path: "/api/v1/inbox",
      summary: "List holds: pending ones by soonest deadline, others newest first",
      query: inboxQuery,
      reply: listOf(holdItem),
    },
    ({ portal, person, query }) => listHolds(portal, person, query),
  ),
  personRoute(
    "read_own",
    {
      method: "GET",
      path: "/api/v1/inbox/{id}",
      summary: "Read all that a reviewer sees of a hold",
      reply: inboxDetail,
    },
    async ({ portal, person, id }) => withTask(portal, await readHold(portal, person, id)),
  ),
  personRoute(
    "decide",
    {
      method: "POST",
      path: "/api/v1/inbox/{id}/decision",
      summary: "Approve or deny a hold; it stays pending while its rules want more approvals",
      body: decisionBody,
      reply: decidedHold,
    },
    async ({ portal, person, id, body: { digest, ...body } }) => {
      const [outcome] = await decideHolds(portal, person, { ...body, holds: [{ id, digest }] });
      if (outcome instanceof Refusal) throw outcome;
      const hold = outcome as Hold;
      const [item] = (await holdItemsOf(portal, [hold])) as [HoldItem];
      const grant = body.grant ? await readGrantOfHold(portal, person, [hold]) : null;
      return { ...item, grant };
    },
  ),
  personRoute(
    "approve",
    {
      method: "POST",
      path: "/api/v1/inbox/{id}/lift-denial",
      summary: "Let the agent ask again for what was denied, if you could have approved it",
      reply: done,
    },
    ({ portal, person, id }) => liftDenial(portal, person, id).then(() => OK),
  ),
  personRoute(
    "comment",
    {
      method: "POST",
      path: "/api/v1/inbox/{id}/comments",
      summary: "Comment on a hold; the comment stays in the log",
      body: commentBody,
      reply: done,
      status: 201,
    },
    ({ commit, id, body }) =>
      commit((open, by) => commentOnHold(open, by, id, body.comment)).then(() => OK),
  ),
  personRoute(
    "comment",
    {
      method: "POST",
      path: "/api/v1/inbox/{id}/needless",
      summary: "Mark a hold as needless, or take that back; it is logged, and decides nothing",
      body: needlessBody,
      reply: done,
    },
    ({ commit, id, body }) =>
      commit((open, by) => markNeedless(open, by, id, body.needless)).then(() => OK),
  ),
  personRoute(
    "reveal",
    {
      method: "POST",
      path: "/api/v1/inbox/{id}/reveal",
      answersAfresh: true,
      summary: "Read a hold's action with its secrets unmasked, which is logged",
      reply: actionView,
    },
    ({ portal, person, id }) => revealSecrets(portal, person, id),
  ),
];
