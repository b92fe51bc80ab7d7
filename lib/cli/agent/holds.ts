import { createInterface } from "node:readline/promises";
import { membersOf } from "@/lib/agent/sdk/json";
import type { PersonClient, ReplyShape } from "@/lib/agent/sdk/person-client";
import { PortalError } from "@/lib/agent/sdk/request";
import { OperatorError } from "@/lib/core/base/errors";
import { counted } from "@/lib/core/base/numbers";
import type { DecidedHold } from "@/lib/core/protocol/deciding-api";
import type { HoldItem } from "@/lib/core/protocol/inbox-api";
import type { InboxDetail } from "@/lib/core/protocol/tasks-api";
import { personClientAt } from "../person-access";
import { print, printError, printJson } from "../terminal";
import { grantResultLine, offeredGrant } from "./grant-lines";
import { holdLines, resultWords, statusWords } from "./hold-lines";

interface Options {
  url: string;
  json?: boolean;
}

type Page = { items: HoldItem[]; next_cursor: string | null };

/** The one-file client carries no schemas, so a reply is known by one key. */
const withKey = <Reply>(key: string): ReplyShape<Reply> => ({
  safeParse: (value) => (key in membersOf(value) ? { data: value as Reply } : {}),
});

export async function listHolds({
  url,
  json,
  status,
  limit,
  search,
}: Options & { status: string; limit: number; search?: string }): Promise<void> {
  const page = await personClientAt(url).json(
    withKey<Page>("items"),
    `/inbox?${new URLSearchParams({ status: status === "all" ? "" : status, limit: String(limit), q: search ?? "" })}`,
  );
  if (json) return printJson(page);
  for (const hold of page.items) {
    print(`${hold.id}  ${statusWords(hold)}  ${hold.gate.name}`);
    print(`  ${hold.sentence}`);
    if (!hold.task_id) print(`  Asked by: ${hold.asker}. Environment: ${hold.environment}.`);
    const result = resultWords(hold);
    if (result) print(`  Result: ${result}`);
    if (hold.stakes) print(`  ${hold.stakes}`);
    if (hold.summary) {
      print(
        `  ${hold.summary.length > 200 ? `${hold.summary.slice(0, 200)}… (cut: see holds show)` : hold.summary}`,
      );
    }
  }
  if (page.items.length === 0) {
    print(status === "pending" && !search ? "No hold is waiting." : "No hold matches.");
  }
  if (page.next_cursor) {
    printError(`These are the first ${counted(page.items.length, "hold")}. --limit shows more.`);
  }
}

export async function showHold(id: string, { url, json }: Options): Promise<void> {
  const client = personClientAt(url);
  const hold = await findHold(client, id);
  if (json) printJson(hold);
  else for (const line of holdLines(hold, client.url)) print(line);
}

/** What is decided is printed first, and the decision names its digest. */
export async function decideHold(
  decision: "approve" | "deny",
  id: string,
  {
    url,
    json,
    reason,
    yes,
    grant: minutes,
  }: Options & { reason: string; yes?: boolean; grant?: number },
): Promise<void> {
  const client = personClientAt(url);
  const hold = await findHold(client, id);
  for (const line of holdLines(hold, client.url)) printError(line);
  const grant = minutes === undefined ? undefined : offeredGrant(hold.grant_offer, minutes);
  if (grant) printError(grant.line);
  process.exitCode = 1;
  if (grant && !grant.wish) return printError("Nothing was decided.");
  const isAsked =
    decision === "approve" &&
    !yes &&
    process.stdin.isTTY &&
    hold.status === "pending" &&
    !hold.approval.cannot_approve;
  const question = grant ? "Approve this, and give the grant?" : "Approve this?";
  if (isAsked && !(await confirm(`An approval cannot be undone. ${question} [y/N] `))) {
    return printError("Nothing was decided.");
  }
  try {
    const decided = await client.json(
      withKey<DecidedHold>("status"),
      `/inbox/${hold.id}/decision`,
      {
        decision,
        reason,
        digest: hold.digest,
        grant: grant?.wish,
      },
    );
    process.exitCode = 0;
    if (json) printJson(decided);
    else {
      print(
        decided.status === "pending"
          ? `Your approval is recorded. The hold is still ${statusWords(decided)}.`
          : `${hold.id} is ${statusWords(decided)}.`,
      );
      if (grant) print(grantResultLine(decided, client.url));
    }
  } catch (error) {
    if (!(error instanceof PortalError && (error.status === 403 || error.status === 409))) {
      throw error;
    }
    printError(`Nothing was decided. ${error.message}`);
  }
}

/** By the portal's id, its link, or the id that an agent was given. */
async function findHold(client: PersonClient, given: string): Promise<InboxDetail> {
  let id = /(?:^|[?&]hold=)(hold_[0-9a-f]{24})\b/.exec(given)?.[1];
  if (!id) {
    const { items } = await client.json(
      withKey<Page>("items"),
      `/inbox?${new URLSearchParams({ q: given })}`,
    );
    const found = items.filter(
      ({ hold_id, decision_id }) => hold_id === given || decision_id === given,
    );
    if (found.length !== 1) {
      throw new OperatorError(
        found.length === 0
          ? "There is no hold with that id."
          : `Several holds have that id. Name one: ${found.map((hold) => hold.id).join(", ")}.`,
      );
    }
    id = found[0]?.id;
  }
  return client.json(withKey<InboxDetail>("digest"), `/inbox/${id}`);
}

async function confirm(question: string): Promise<boolean> {
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  return /^y(es)?$/i.test((await lines.question(question).finally(() => lines.close())).trim());
}
