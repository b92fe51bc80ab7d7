import { Refusal } from "@/lib/core/base/errors";
import {
  challengeBody,
  decisionChallenge,
  setDecisionBody,
  setOutcome,
} from "@/lib/core/protocol/deciding-api";
import { readGrantOfHold } from "@/lib/portal/grants/read-grants";
import { decideHolds } from "@/lib/portal/holds/decide-hold";
import { holdItemsOf } from "@/lib/portal/holds/hold-items";
import { challengeForDecision } from "@/lib/portal/holds/signed-decision";
import { personRoute } from "../../person-route";

export const inboxDecisionsRoutes = [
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
      const decided = outcomes.flatMap((outcome) => (outcome instanceof Refusal ? [] : [outcome]));
      const items = await holdItemsOf(portal, decided);
      return {
        grant: body.grant ? await readGrantOfHold(portal, person, decided) : null,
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
      answersAfresh: true,
      summary: "Get what a passkey must sign for a decision; it records nothing",
      body: challengeBody,
      reply: decisionChallenge,
    },
    ({ portal, person, body }) => challengeForDecision(portal, person, body),
  ),
];
