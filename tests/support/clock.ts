// A fake clock for a portal in this process. The machine's own is never touched.
import { onTestFinished, vi } from "vitest";
import { DATABASE_CLOCK } from "@/lib/portal/db/clock";

const [REAL_CLOCK] = DATABASE_CLOCK.strings;
const realNow = Date.now;

/** Every statement that reads the database's clock gets this SQL instead, until the test ends. */
export function setDatabaseClock(sql) {
  DATABASE_CLOCK.strings[0] = sql;
  onTestFinished(() => {
    DATABASE_CLOCK.strings[0] = REAL_CLOCK;
  });
}

/** Sets the server's clock and the database's so many seconds from the machine's. Both run on. */
export function shiftClocks(seconds) {
  setDatabaseClock(`(${REAL_CLOCK} + ${seconds} * 1000000::bigint)`);
  const spy = vi.spyOn(Date, "now").mockImplementation(() => realNow() + seconds * 1000);
  onTestFinished(() => spy.mockRestore());
}
