import { Refusal } from "@/lib/core/base/errors";
import {
  actionView,
  challengeBody,
  commentBody,
  decisionBody,
  decisionChallenge,
  decisionItem,
  decisionsQuery,
  holdItem,
  type HoldItem,
  inboxQuery,
  recentReasons,
  setDecisionBody,
  setOutcome,
} from "@/lib/core/protocol/inbox-api";
import { done, listOf, OK } from "@/lib/core/protocol/lists";
import { inboxDetail } from "@/lib/core/protocol/tasks-api";
import { listDecisions } from "@/lib/portal/decisions/list-decisions";
import { commentOnHold } from "@/lib/portal/holds/comment-on-hold";
import { decideHolds } from "@/lib/portal/holds/decide-hold";
import { holdItemsOf } from "@/lib/portal/holds/hold-items";
import { listHolds, readRecentReasons } from "@/lib/portal/holds/list-holds";
import { readHold } from "@/lib/portal/holds/read-hold";
import { revealSecrets } from "@/lib/portal/holds/reveal-secrets";
import { challengeForDecision } from "@/lib/portal/holds/signed-decision";
import { withTask } from "@/lib/portal/tasks/read-task";
import type { Hold } from "@/prisma/generated/client";
import { personRoute } from "../person-route";
import type { Route } from "../route";

export const inboxRoutes: Route[] = [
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
      reply: holdItem,
    },
    async ({ portal, person, id, body: { digest, ...body } }) => {
      const [outcome] = await decideHolds(portal, person, { ...body, holds: [{ id, digest }] });
      if (outcome instanceof Refusal) throw outcome;
      return (await holdItemsOf(portal, [outcome as Hold]))[0] as HoldItem;
    },
  ),
  personRoute(
    "decide",
    {
      method: "POST",
      path: "/api/v1/inbox-decisions",
      summary: "Decide an explicit set of holds for one reason; each stands or falls alone",
      body: setDecisionBody,
      reply: setOutcome,
    },
    async ({ portal, person, body }) => {
      const outcomes = await decideHolds(portal, person, body);
      const items = await holdItemsOf(
        portal,
        outcomes.flatMap((outcome) => (outcome instanceof Refusal ? [] : [outcome])),
      );
      return {
        items: body.holds.map(({ id }, position) => {
          const outcome = outcomes[position];
          return {
            id,
            hold: items.find((item) => item.id === id) ?? null,
            refusal:
              outcome instanceof Refusal ? { code: outcome.code, detail: outcome.message } : null,
          };
        }),
      };
    },
  ),
  personRoute(
    "sign_decisions",
    {
      method: "POST",
      path: "/api/v1/inbox-decisions/challenge",
      summary: "Get what a passkey must sign for a decision; it records nothing",
      body: challengeBody,
      reply: decisionChallenge,
    },
    ({ portal, person, body }) => challengeForDecision(portal, person, body),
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
    "reveal",
    {
      method: "POST",
      path: "/api/v1/inbox/{id}/reveal",
      summary: "Read a hold's action with its secrets unmasked, which is logged",
      reply: actionView,
    },
    ({ portal, person, id }) => revealSecrets(portal, person, id),
  ),
  personRoute(
    "read_own",
    {
      method: "GET",
      path: "/api/v1/me/reasons",
      summary: "Your most recent reasons",
      reply: recentReasons,
    },
    ({ portal, person }) => readRecentReasons(portal, person),
  ),
  personRoute(
    "read",
    {
      method: "GET",
      path: "/api/v1/decisions",
      summary: "List the decisions that the engine made and that gates reported, newest first",
      query: decisionsQuery,
      reply: listOf(decisionItem),
    },
    ({ portal, query }) => listDecisions(portal, query),
  ),
];
