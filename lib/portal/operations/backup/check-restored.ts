import type { CheckEvent } from "@/lib/core/protocol/log-api";
import type { Settings } from "@/lib/portal/config/settings";
import { checkLog } from "@/lib/portal/log-check/check-log";
import { withExistingLog } from "@/lib/portal/log/existing-log";
import { encryptPlainRows } from "../upgrade/encrypt-plain-rows";

type Broken = Extract<CheckEvent, { status: "broken" }>;
type Intact = Extract<CheckEvent, { status: "intact" }>;

type RestoreCheck =
  | Broken
  | (Intact & {
      verifierKey: string;
      indexNotice: string | undefined;
      whyClosed: string | undefined;
    });

/**
 * Opens the installation as a server would, so that the keys are tried too, and runs the Attest
 * page's check.
 */
export function checkRestored(settings: Settings, signal?: AbortSignal): Promise<RestoreCheck> {
  return withExistingLog(settings, async (portal) => {
    await encryptPlainRows(portal, () => signal?.throwIfAborted());
    const first = await resultOf(checkLog(portal, { isRecorded: false }), signal);
    // A search index that differs ends the check, and is dropped to be built again. The rest may
    // still be whole.
    const result =
      first.status === "broken" && first.index === null
        ? await resultOf(checkLog(portal, { withIndex: false, isRecorded: false }), signal)
        : first;
    if (result.status === "broken") return result;
    const indexNotice = first.status === "broken" ? first.detail : undefined;
    return {
      ...result,
      indexNotice,
      verifierKey: (await portal.log.head()).signer.verifier.text,
      whyClosed: (await portal.log.problem())?.message,
    };
  });
}

async function resultOf(
  events: AsyncIterable<CheckEvent>,
  signal?: AbortSignal,
): Promise<Broken | Intact> {
  for await (const event of events) {
    signal?.throwIfAborted();
    if (event.status !== "checking") return event;
  }
  throw new Error("The check ended with no result.");
}
