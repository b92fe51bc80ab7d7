/** An instant, as microseconds since 1970 UTC. A `Date` would drop the last three digits. */
export type Micros = bigint;

export const SECOND: Micros = 1_000_000n;
export const MINUTE: Micros = 60n * SECOND;
export const HOUR: Micros = 60n * MINUTE;
export const DAY: Micros = 24n * HOUR;

/** The first and last instants that have a four-digit year in UTC. */
const EARLIEST: Micros = -62_167_219_200n * SECOND;
export const END_OF_TIME: Micros = 253_402_300_800n * SECOND - 1n;

const RFC_3339 =
  /^(\d{4}-\d\d-\d\d)[Tt ]([01]\d|2[0-3]):([0-5]\d):([0-5]\d|60)(?:\.(\d+))?(?:[Zz]|([+-])([01]\d|2[0-3]):([0-5]\d))$/;

// A `Date` is slow to make, and times come in runs.
let lastDay = { text: "1970-01-01", millis: 0 };
let lastSecond = { time: 0n, text: "1970-01-01T00:00:00" };

/** Reads RFC 3339 with any offset or fraction. Digits past the microsecond are dropped. */
export function parseTime(text: string): Micros | null {
  const match = RFC_3339.exec(text);
  if (!match) return null;
  const [day = "", hour, minute, second, fraction = ""] = match.slice(1, 6);
  const [sign, offsetHour = "0", offsetMinute = "0"] = match.slice(6);
  if (day !== lastDay.text) {
    const midnight = new Date(`${day}T00:00:00Z`);
    if (Number.isNaN(midnight.getTime()) || !midnight.toISOString().startsWith(day)) return null;
    lastDay = { text: day, millis: midnight.getTime() };
  }
  const offset = (sign === "-" ? -1 : 1) * (Number(offsetHour) * 60 + Number(offsetMinute));
  const seconds = (Number(hour) * 60 + Number(minute) - offset) * 60 + Number(second);
  const time =
    fromMillis(lastDay.millis + seconds * 1000) + BigInt(fraction.padEnd(6, "0").slice(0, 6));
  if (time < EARLIEST) return EARLIEST;
  return time > END_OF_TIME ? END_OF_TIME : time;
}

/**
 * Fixed width, six decimals and `Z`, so that comparing two results as strings compares the
 * instants.
 */
export function formatTime(time: Micros): string {
  const fraction = ((time % SECOND) + SECOND) % SECOND;
  const whole = time - fraction;
  if (whole !== lastSecond.time) {
    lastSecond = { time: whole, text: new Date(Number(whole / 1000n)).toISOString().slice(0, 19) };
  }
  return `${lastSecond.text}.${fraction.toString().padStart(6, "0")}Z`;
}

export function formatOptionalTime(time: Micros | null): string | null {
  return time === null ? null : formatTime(time);
}

/** For a time that a schema has already accepted. */
export function knownTime(text: string): Micros {
  const time = parseTime(text);
  if (time === null) throw new Error(`Not an RFC 3339 time: ${JSON.stringify(text)}`);
  return time;
}

export function fromMillis(millis: number): Micros {
  return BigInt(millis) * 1000n;
}
