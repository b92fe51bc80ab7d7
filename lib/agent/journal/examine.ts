// What `doctor` says about outages: the fail mode, whence it comes, and what the journal holds.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Credentials } from "@/lib/agent/hook/credentials-file";
import type { EngineAccess } from "@/lib/agent/sdk/engine-client";
import { sendUnforgeably } from "@/lib/agent/sdk/request";
import { counted } from "@/lib/core/base/numbers";
import type { FailMode } from "@/lib/core/protocol/fail-modes";
import { readIfThere } from "@/lib/core/system/private-files";
import { allJournalsFolder, journalFolder, namesIn } from "./folders";
import { deliverJournal } from "./index";
import { itemsIn, type KeptItem } from "./items";
import { OutageNotes } from "./notes";

interface OutageCheck {
  check: "fail_mode" | "journal";
  status: "ok" | "note" | "problem";
  detail: string;
}

const DELIVERY_SECONDS = 60;
const OVERDUE_MS = 3600_000;
const LATER = "and each is reported when it is back";
const MEANINGS: Record<FailMode, string> = {
  closed: "nothing runs",
  reads: `only reads run, ${LATER}`,
  confined: `only actions inside the project run, ${LATER}`,
  open: `nearly any action runs, ${LATER}`,
};

/** It delivers the journal first. */
export async function examineOutage(
  access: EngineAccess & { fail?: FailMode },
): Promise<OutageCheck[]> {
  return [modeCheck(access), ...(await journalChecks(access))];
}

function modeCheck(access: EngineAccess & { fail?: FailMode }): OutageCheck {
  const { fail = "closed" } = access;
  const { failMode, isGatePaused } = new OutageNotes(access);
  const mode = failMode ?? fail;
  const own = fail === "closed" ? "the default" : "set in hook.json";
  const outranks = fail === "closed" || fail === mode ? "" : `, over hook.json's "${fail}"`;
  const source = failMode ? `set for the gate in the portal as of the last call${outranks}` : own;
  const pause = isGatePaused ? " The gate was paused at that call, which lets only reads run." : "";
  return {
    check: "fail_mode",
    status: mode === "closed" ? "ok" : "note",
    detail:
      `The fail mode is "${mode}", ${source}. ` +
      `While the portal is unreachable, ${MEANINGS[mode]}.${pause}`,
  };
}

async function journalChecks(access: EngineAccess): Promise<OutageCheck[]> {
  const journal = journalFolder(access);
  const found = itemsIn(journal, "waiting");
  const fault = await deliverJournal(access, { seconds: DELIVERY_SECONDS });
  const waiting = itemsIn(journal, "waiting");
  const refused = itemsIn(journal, "refused");
  const checks: OutageCheck[] = [];
  const say = (status: OutageCheck["status"], detail: string): void =>
    void checks.push({ check: "journal", status, detail });
  if (waiting[0]) {
    const since = new Date(waiting[0].keptAt).toISOString();
    say(
      "note",
      `Waiting in ${journal} since ${since}: ${summaryOf(waiting)}. ${fault ?? ""}`.trim(),
    );
  } else {
    const had = found.length > 0 ? ` It had ${summaryOf(found)}.` : "";
    say("ok", `Nothing waits in the journal.${had}`);
  }
  if (refused[0]) {
    const why = await readIfThere(`${refused[0].path}.why`);
    const hasAction = refused.some(({ kind }) => kind === "ungoverned");
    say(
      hasAction ? "problem" : "note",
      `The portal refused ${summaryOf(refused)} for good, the first with “${why}”. ` +
        `Show ${dirname(refused[0].path)} to an admin, and then remove it.`,
    );
  }
  for (const other of strandedBeside(journal)) {
    say(
      "note",
      `Another credential left ${summaryOf(itemsIn(other, "waiting"))} in ${other}. If this one ` +
        `has replaced it, move that folder's waiting files to ${join(journal, "waiting")}.`,
    );
  }
  if (existsSync(join(journal, "dropped"))) {
    say("note", "This gate's own engine takes no late reports, so those for it were dropped.");
  }
  return checks;
}

/** The other journals in which an ungoverned action has long been waiting. */
function strandedBeside(journal: string): string[] {
  const isOverdue = ({ kind, keptAt }: KeptItem): boolean =>
    kind === "ungoverned" && keptAt < Date.now() - OVERDUE_MS;
  return namesIn(allJournalsFolder())
    .map((name) => join(allJournalsFolder(), name))
    .filter((other) => other !== journal && itemsIn(other, "waiting").some(isOverdue));
}

/** For `disconnect`, while the credential still works. Gives a warning if something stays behind. */
export async function deliverLast(
  { core_url: url, agent_credential: token, gate, allow_http: allowHttp }: Credentials,
  credentialsFile: string,
): Promise<string | null> {
  const access = { url, token, gate: gate.id, allowHttp, credentialsFile, send: sendUnforgeably };
  await deliverJournal(access, { seconds: DELIVERY_SECONDS });
  const journal = journalFolder(access);
  const left = [...itemsIn(journal, "waiting"), ...itemsIn(journal, "refused")];
  if (left.length === 0) return null;
  return (
    `The portal has not heard of ${summaryOf(left)}, still in ${journal}. ` +
    "Connecting this agent to the same gate again delivers what it can."
  );
}

function summaryOf(items: KeptItem[]): string {
  const results = items.filter(({ kind }) => kind === "result").length;
  const actions = items.length - results;
  const parts = [
    actions > 0 && counted(actions, "ungoverned action"),
    results > 0 && counted(results, "result"),
  ];
  return parts.filter(Boolean).join(" and ");
}
