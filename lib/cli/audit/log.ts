import type { PersonClient } from "@/lib/agent/sdk/person-client";
import { PortalError } from "@/lib/agent/sdk/request";
import { OperatorError, systemCode } from "@/lib/core/base/errors";
import { asciiJson, type ExactObject } from "@/lib/core/protocol/exact-json";
import { recordsPage, type RecordsPage } from "@/lib/core/protocol/stream-api";
import { pause } from "@/lib/core/system/pause";
import { personClientAt } from "../person-access";
import { printError } from "../terminal";

interface Options {
  url: string;
  from?: string;
  follow?: boolean;
  commands?: boolean;
}

const WAIT_SECONDS = 25;
/** Once caught up, entries gather this long, so that a busy log costs few requests. */
const GATHER_MS = 250;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 5000;
/** Without --follow, an outage after the first page is waited out for about two minutes. */
const OUTAGE_TRIES = 28;

export async function logCommand(options: Options): Promise<void> {
  let next = firstIndexOf(options);
  const client = personClientAt(options.url);
  let page = await readPage(client, next, options, true);
  if (page.prev === null) {
    throw new OperatorError(`--from must be at most ${page.size}, the log's number of entries.`);
  }
  const end = options.follow ? Infinity : page.size;
  let lastHash = page.prev;
  for (;;) {
    if (page.prev !== lastHash || !isChain(page, next)) return reportChange(page, next);
    if (!(await printRecords(page))) return;
    next += page.records.length;
    lastHash = page.records.at(-1)?.hash ?? lastHash;
    if (next >= end) return;
    if (next === page.size) await pause(GATHER_MS, undefined);
    page = await readPage(client, next, options, false);
    if (page.size < end && !options.follow) return reportChange(page, next);
  }
}

function firstIndexOf({ from = "0" }: Options): number {
  if (/^\d{1,15}$/.test(from)) return Number(from);
  throw new OperatorError("--from must be an entry's index, a whole number counted from 0.");
}

/** The first request is never repeated, so that a wrong address fails at once. */
async function readPage(
  client: PersonClient,
  from: number,
  { follow, commands = false }: Options,
  isFirst: boolean,
): Promise<RecordsPage> {
  const wait = follow && !isFirst ? WAIT_SECONDS : 0;
  const path = `/log/records?from=${from}&commands=${commands}&wait=${wait}`;
  let said = "";
  for (let failures = 0; ; failures += 1) {
    try {
      const page = await client.json(recordsPage, path);
      if (failures > 0) printError("The portal answers again.");
      return page;
    } catch (error) {
      const mayRetry = !isFirst && (follow || failures < OUTAGE_TRIES);
      if (!(error instanceof PortalError && error.isTransient && mayRetry)) throw error;
      if (error.message !== said) printError(`Waiting at entry ${from}. ${error.message}`);
      said = error.message;
      await pause(Math.min(FIRST_RETRY_MS * 2 ** failures, LONGEST_RETRY_MS), undefined);
    }
  }
}

function isChain({ prev, records }: RecordsPage, from: number): boolean {
  return records.every(
    (record, position) =>
      record.index === from + position && record.prev === (records[position - 1]?.hash ?? prev),
  );
}

function reportChange({ size }: RecordsPage, next: number): void {
  printError(
    `The log has changed: it has ${size} entries, and does not continue the ${next} before this ` +
      "point. It was restored from a backup, or tampered with. Keep what was printed, and " +
      "compare it with a new run from entry 0.",
  );
  process.exitCode = 1;
}

/** Waits for a slow reader, and returns false once the reader has left. */
function printRecords({ records }: RecordsPage): Promise<boolean> {
  const lines = records.map((record) => `${asciiJson(record as ExactObject)}\n`);
  return new Promise((resolve, reject) => {
    process.stdout.write(lines.join(""), (error) => {
      if (!error || systemCode(error) === "EPIPE") resolve(!error);
      else reject(error);
    });
  });
}
