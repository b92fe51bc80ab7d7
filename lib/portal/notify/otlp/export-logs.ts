// OTLP/HTTP with JSON: field names in lowerCamelCase, enums as numbers, and 64-bit integers as text.
import { z } from "zod";
import type { Micros } from "@/lib/core/base/time";
import type { StreamRecord } from "@/lib/core/protocol/stream-api";
import { now } from "@/lib/portal/db/clock";
import type { Platform } from "@/lib/portal/db/platform";
import { isAccepted, post, refusedBy } from "../post";
import { Undelivered } from "../undelivered";

export interface OtlpAccess {
  url: string;
  headers: Record<string, string>;
}

type Value = string | number | string[];
type AnyValue =
  { stringValue: string } | { intValue: string } | { arrayValue: { values: AnyValue[] } };
type Attributes = Record<string, Value | undefined>;

export interface LogRecord {
  timeUnixNano: string;
  observedTimeUnixNano: string;
  severityNumber: number;
  severityText: string;
  eventName: string;
  body: AnyValue;
  attributes: { key: string; value: AnyValue }[];
}

const SEVERITY_NUMBERS = { INFO: 9, WARN: 13, ERROR: 17 };
const RETRYABLE = [429, 502, 503, 504];
/** As the specification recommends. */
const LONGEST_REPLY = 4 * 1024 * 1024;

const exportReply = z.object({
  partialSuccess: z.object({ rejectedLogRecords: z.coerce.number().default(0) }).nullish(),
});

/** The same request must not be sent again, but a smaller one may be taken. */
export class NotTakenWhole extends Undelivered {
  constructor(cause: string) {
    super(cause, { isFinal: true });
  }
}

export function logRecord(facts: {
  time: Micros;
  event: string;
  severity: StreamRecord["severity"];
  body: string;
  attributes: Attributes;
}): LogRecord {
  return {
    timeUnixNano: String(facts.time * 1000n),
    observedTimeUnixNano: String(now() * 1000n),
    severityNumber: SEVERITY_NUMBERS[facts.severity],
    severityText: facts.severity,
    eventName: facts.event,
    body: anyValue(facts.body),
    // Receivers from before `eventName` drop that field.
    attributes: keyValues({ "event.name": facts.event, ...facts.attributes }),
  };
}

/** Returns only if the receiver took every record. */
export async function exportLogs(
  platform: Platform,
  { url, headers }: OtlpAccess,
  logRecords: LogRecord[],
  signal: AbortSignal,
): Promise<void> {
  const attributes = keyValues({ "service.name": "holdpoint", "holdpoint.url": platform.url });
  const scopeLogs = [{ scope: { name: "holdpoint" }, logRecords }];
  const body = JSON.stringify({ resourceLogs: [{ resource: { attributes }, scopeLogs }] });
  const sent = { ...headers, "Content-Type": "application/json" };
  const answer = await post(platform, url, sent, body, signal, LONGEST_REPLY);
  const { status, text } = answer;
  // The OpenTelemetry Collector answers 400 where the specification asks for 413.
  if (status === 413 || (status === 400 && /too large/i.test(text))) {
    throw new NotTakenWhole(`The receiver answered ${status}, since the request is too large.`);
  }
  if (!isAccepted(answer)) throw refusedBy("The receiver", answer, !RETRYABLE.includes(status));
  const rejected = rejectedIn(text);
  if (rejected > 0) {
    throw new NotTakenWhole("The receiver rejected records. Its own log should say why.");
  }
}

/** Some receivers answer with nothing or a word. A web page, or half a reply, confirms nothing. */
function rejectedIn(reply: string): number {
  if (!/^\s*[<{]/.test(reply)) return 0;
  try {
    // Protobuf's JSON parsers also take a field's original name, so some servers write that.
    const named = reply
      .replace('"partial_success"', '"partialSuccess"')
      .replace('"rejected_log_records"', '"rejectedLogRecords"');
    return exportReply.parse(JSON.parse(named)).partialSuccess?.rejectedLogRecords ?? 0;
  } catch {
    throw new Undelivered("The reply is not OTLP's. Check that the URL is a receiver of logs.");
  }
}

function keyValues(attributes: Attributes): LogRecord["attributes"] {
  return Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined ? [] : [{ key, value: anyValue(value) }],
  );
}

function anyValue(value: Value): AnyValue {
  if (typeof value === "string") return { stringValue: value };
  if (typeof value === "number") return { intValue: String(value) };
  return { arrayValue: { values: value.map(anyValue) } };
}
