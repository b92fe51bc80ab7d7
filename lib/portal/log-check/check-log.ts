import { toHex } from "@/lib/core/base/bytes";
import { Refusal } from "@/lib/core/base/errors";
import type { CheckEvent } from "@/lib/core/protocol/log-api";
import type { Portal } from "@/lib/portal/log/log";
import { UnacknowledgedRestore } from "@/lib/portal/log/verify-head";
import { Broken } from "./broken";
import { checkChain } from "./check-chain";
import { checkTables } from "./check-tables";

/**
 * Checks every entry against the signed head, then the tables against the entries. The last event
 * is the result. An export leaves out the search index, which it does not read.
 */
export async function* checkLog(
  portal: Portal,
  { withIndex }: { withIndex: boolean } = { withIndex: true },
): AsyncGenerator<CheckEvent> {
  try {
    const head = await portal.log.head();
    const { size } = head;
    yield { status: "checking", stage: "entries", checked: 0, size };
    for await (const checked of checkChain(portal, head)) {
      yield { status: "checking", stage: "entries", checked, size };
    }
    const problem = await portal.log.problem();
    if (problem?.code === "log_unverified" && !(problem instanceof UnacknowledgedRestore)) {
      throw problem;
    }
    for await (const checked of checkTables(portal, size, withIndex)) {
      yield { status: "checking", stage: "tables", checked, size };
    }
    yield { status: "intact", size, root: toHex(head.root) };
  } catch (error) {
    if (error instanceof Broken) {
      yield { status: "broken", index: error.index, detail: error.message };
    } else if (error instanceof Refusal && error.code === "log_unverified") {
      yield { status: "broken", index: null, detail: error.message };
    } else throw error;
  }
}
