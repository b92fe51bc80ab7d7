import { userActor } from "@/lib/core/protocol/entries";
import type { Person } from "@/lib/core/protocol/permissions";
import type { ErasureBody, ErasurePreview, ErasureReply } from "@/lib/core/protocol/retention-api";
import type { Reader } from "@/lib/portal/db/platform";
import { maskQuotedSecrets } from "@/lib/portal/envelopes/mask-quoted-secrets";
import type { Commit } from "@/lib/portal/log/commit";
import { eraseEnvelopes } from "./erase-envelopes";
import { findCopies } from "./find-copies";

/** Gates wait for the log's lock meanwhile, so a command with more copies takes several commits. */
const COPIES_A_COMMIT = 2000;

type CommitAs = <Result>(work: (commit: Commit, by: Person) => Promise<Result>) => Promise<Result>;

/**
 * Erases every copy of an action's command. Its own copies go in the last commit, so an erasure
 * that was cut short can be asked for again.
 */
export async function eraseAction(
  commitAs: CommitAs,
  { entry: index, reason }: ErasureBody,
): Promise<ErasureReply> {
  const erased: number[] = [];
  for (;;) {
    const step = await commitAs(async (commit, by) => {
      const { own, others } = await findCopies(commit, index);
      const isLast = others.length <= COPIES_A_COMMIT;
      const copies = isLast ? [...own, ...others] : others.slice(0, COPIES_A_COMMIT);
      copies.sort((a, b) => Number(a - b));
      const masked = await maskQuotedSecrets(commit, own, reason);
      const why = { cause: "requested", reason: masked } as const;
      return { isLast, copies, entry: await eraseEnvelopes(commit, userActor(by), copies, why) };
    });
    erased.push(...step.copies.map(Number));
    if (step.isLast) return { entry: step.entry, erased: erased.sort((a, b) => a - b) };
  }
}

/** What `eraseAction` would take now. */
export async function previewErasure(reader: Reader, index: number): Promise<ErasurePreview> {
  const { own, others } = await findCopies(reader, index);
  const copies = [...own, ...others];
  const [pending] = await reader.db.$queryRaw<{ holds: number }[]>`
    SELECT count(*)::int AS holds FROM hold
    WHERE org_id = ${reader.orgId} AND status = 'pending'
      AND opened_index = ANY (${copies}::bigint[])`;
  return {
    copies: copies.length,
    of_other_actions: others.length,
    pending_holds: pending?.holds ?? 0,
  };
}
