import { createWriteStream, existsSync } from "node:fs";
import { access, constants, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { setTimeout as pause } from "node:timers/promises";
import type { PersonClient } from "@/lib/agent/sdk/person-client";
import { PortalError } from "@/lib/agent/sdk/request";
import { toHex } from "@/lib/core/base/bytes";
import { messageOf, OperatorError } from "@/lib/core/base/errors";
import { calendarDays, periodOfDays } from "@/lib/core/base/periods";
import { parseTime } from "@/lib/core/base/time";
import { sha256Hasher } from "@/lib/core/crypto/primitives";
import {
  attestationItem,
  type AttestationItem,
  exportSchedule,
} from "@/lib/core/protocol/attestations-api";
import { personClientAt } from "../person-access";
import { print, printError, printJson } from "../terminal";

interface Options {
  url: string;
  from?: string;
  to?: string;
  timeZone: string;
  output?: string;
  json?: boolean;
}

/** The portal may restart while it builds, and takes the export up again. */
const OUTAGE_TRIES = 120;
const DOWNLOAD_SECONDS = 3600;

export async function exportCommand(options: Options): Promise<void> {
  const client = personClientAt(options.url);
  const period = periodOf(options);
  if (options.output !== undefined) await requireFree(options.output);
  const asked = await client.json(attestationItem, "/attestations", {
    ...period,
    time_zone: options.timeZone,
  });
  printError(`Building the export of ${asked.from} up to ${asked.to}…`);
  const item = await whenBuilt(client, asked);
  if (item.status === "failed") {
    printError(`The export failed. ${item.error}`);
    process.exitCode = 1;
    return;
  }
  const file = options.output ?? `holdpoint-attestation-${item.log_index}.zip`;
  await requireFree(file);
  await save(
    await client.download(`/attestations/${encodeURIComponent(item.id)}/bundle`, DOWNLOAD_SECONDS),
    file,
    item.sha256,
  );
  if (options.json) printJson({ ...item, file });
  else print(`${item.sha256}  ${file}`);
}

/**
 * A day stands for the whole of it in the zone, so `--to` includes its day. An instant is taken as
 * it is, and `--to` then excludes it.
 */
function periodOf({ from, to, timeZone }: Options): { from: string; to: string } {
  if (!exportSchedule.safeParse({ time_zone: timeZone }).success) {
    throw new OperatorError(
      "--time-zone must be the name of a time zone, such as Europe/Berlin or UTC.",
    );
  }
  if (from === undefined && to === undefined) {
    return periodOfDays(calendarDays(new Date().toISOString(), timeZone, 1, 1), timeZone);
  }
  if (from === undefined || to === undefined) {
    throw new OperatorError("Give both --from and --to, or neither for last month.");
  }
  const edge = (name: "from" | "to", text: string): string => {
    if (parseTime(text) !== null) return text;
    if (parseTime(`${text}T00:00:00Z`) !== null) {
      return periodOfDays({ first: text, last: text }, timeZone)[name];
    }
    throw new OperatorError(
      `--${name} must be a day such as 2026-11-30, or a time such as 2026-11-30T18:00:00Z.`,
    );
  };
  return { from: edge("from", from), to: edge("to", to) };
}

async function whenBuilt(client: PersonClient, asked: AttestationItem): Promise<AttestationItem> {
  let item = asked;
  let failures = 0;
  while (item.status === "building") {
    await pause(failures === 0 ? 500 : 2000);
    try {
      item = await client.json(attestationItem, `/attestations/${encodeURIComponent(asked.id)}`);
      failures = 0;
    } catch (error) {
      failures += 1;
      if (!(error instanceof PortalError && error.isTransient) || failures > OUTAGE_TRIES) {
        throw error;
      }
    }
  }
  return item;
}

async function requireFree(file: string): Promise<void> {
  if (existsSync(file)) {
    throw new OperatorError(
      `${file} already exists, and evidence is never written over. Give --output another name.`,
    );
  }
  await access(dirname(file), constants.W_OK).catch(() =>
    Promise.reject(
      new OperatorError(`The folder ${dirname(file)} does not exist, or cannot be written to.`),
    ),
  );
}

/** The file gets its name only once it is whole. */
async function save(
  response: AsyncIterable<Uint8Array>,
  file: string,
  sha256: string | null,
): Promise<void> {
  const part = `${file}.${process.pid}.part`;
  const hasher = sha256Hasher();
  async function* hashed(): AsyncGenerator<Uint8Array> {
    for await (const chunk of response) {
      hasher.update(chunk);
      yield chunk;
    }
  }
  try {
    await pipeline(hashed, createWriteStream(part, { mode: 0o600 }));
    if (toHex(hasher.digest()) !== sha256) {
      throw new Error("it does not have the SHA-256 that the portal lists");
    }
    await rename(part, file);
  } catch (error) {
    await rm(part, { force: true });
    throw new OperatorError(`The bundle was not saved: ${messageOf(error)}.`);
  }
}
