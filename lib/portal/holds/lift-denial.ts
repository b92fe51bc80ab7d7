import { objectionToMeans, objectionToVoter } from "@/lib/core/approval-rules/quorum";
import { Refusal } from "@/lib/core/base/errors";
import { userActor } from "@/lib/core/protocol/entries";
import type { Person } from "@/lib/core/protocol/permissions";
import { DENIALS } from "@/lib/portal/denials/standing-denials";
import type { Portal } from "@/lib/portal/log/log";
import { readSetting } from "@/lib/portal/log/read-settings";
import { stillEntitled } from "@/lib/portal/people/entitlement";
import type { Hold } from "@/prisma/generated/client";
import { changeHold } from "./change-hold";
import { termsOf } from "./project-hold";
import { askerOf } from "./remember-denial";
import { verifyHold } from "./verify-hold";

/** It approves nothing: the same action is then held again, so it takes no quorum or passkey. */
export async function liftDenial(portal: Portal, asker: Person, id: string): Promise<void> {
  const { log } = portal;
  const { hold, altered } = await log.snapshot((reader) => verifyHold(reader, log, id));
  if (altered) throw new Refusal("record_altered", `${altered} Its denial cannot be lifted.`);
  await log.commit(async (commit) => {
    const person = await stillEntitled(commit, asker, "approve");
    const objection = objectionToLifting(hold, person);
    if (objection) throw objection;
    const standing = (await readSetting(commit, DENIALS)).standing(askerOf(hold), commit.time);
    if (!standing.some((denial) => denial.hold === id)) {
      throw new Refusal(
        "hold_closed",
        "No denial of this hold is remembered. It may have been lifted, or its hour may be over.",
      );
    }
    await changeHold(commit, hold, "hold.denial_lifted", userActor(person), {});
  });
}

export function objectionToLifting(hold: Hold, person: Person): Refusal | null {
  const terms = termsOf(hold);
  const objection =
    objectionToVoter(terms, person, "approve") ??
    (person.via.kind === "api_token" ? objectionToMeans(terms.rules, "api_token") : null);
  const rule = "Only someone who could have approved this hold may lift its denial.";
  return objection && new Refusal(objection.code, `${rule} ${objection.detail}`);
}
