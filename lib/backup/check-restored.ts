import { checkLog } from "@/lib/attest/check-log";
import { openLog } from "@/lib/evidence/open-log";
import { openDatabase } from "@/lib/platform/database";
import { createLogger } from "@/lib/platform/logger";
import type { Settings } from "@/lib/platform/settings";
import { Wakeups } from "@/lib/platform/wakeups";
import type { CheckEvent } from "@/lib/protocol/log-api";

export type RestoreCheck = Extract<CheckEvent, { status: "broken" }> | (Extract<CheckEvent, { status: "intact" }> & { verifierKey: string; whyClosed: string | undefined });

/** Opens the installation as a server would, so that the keys are tried too, and runs the Attest page's check. */
export async function checkRestored(settings: Settings, signal?: AbortSignal): Promise<RestoreCheck> {
  const logger = createLogger(settings.logLevel);
  const database = await openDatabase(settings, logger, { progress() {}, lost() {} });
  try {
    const portal = await openLog(database.client, { settings, url: settings.url ?? `http://localhost:${settings.port}`, logger, wakeups: new Wakeups() });
    for await (const event of checkLog(portal)) {
      signal?.throwIfAborted();
      if (event.status === "broken") return event;
      if (event.status === "intact") return { ...event, verifierKey: (await portal.log.head()).signer.verifier.text, whyClosed: (await portal.log.problem())?.message };
    }
    throw new Error("The check ended with no result.");
  } finally {
    await database.close();
  }
}
