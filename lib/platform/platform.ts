import type { Database } from "./database";
import type { Keys } from "./keys";
import type { Logger } from "./logger";
import type { Settings } from "./settings";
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
}

/** Enough to read with, inside a commit or outside one. */
export type Reader = Pick<Platform, "db" | "orgId" | "keys">;
