import type { Entry } from "@/lib/core/protocol/entries";
import type { Keys } from "@/lib/portal/config/keys";
import type { Logger } from "@/lib/portal/config/logger";
import type { Settings } from "@/lib/portal/config/settings";
import type { Database } from "./database";
import type { Wakeups } from "./wakeups";

/** What one running server has to work with. */
export interface Platform {
  settings: Settings;
  /** The origin at which people and gates reach the portal. */
  url: string;
  db: Database;
  orgId: string;
  keys: Keys;
  wakeups: Wakeups;
  logger: Logger;
  loggedSettings: LoggedSettings;
}

/** The log's setting entries, oldest first. Features use `log/read-settings.ts`, and not this. */
export interface LoggedSettings {
  /** Proved against the head that `reader` sees. */
  read(reader: Reader): Promise<readonly Entry[]>;
  readonly lastProved: readonly Entry[];
}

/** Enough to read with, inside a commit or outside one. */
export type Reader = Pick<Platform, "db" | "orgId" | "keys" | "loggedSettings">;
