import { knownTime } from "@/lib/core/base/time";
import type { StreamRecord } from "@/lib/core/protocol/stream-api";
import { type LogRecord, logRecord } from "@/lib/portal/notify/otlp/export-logs";

/** Each field that OTLP has no place of its own for becomes the attribute `holdpoint.<field>`. */
export function otlpRecordOf({ time, type, severity, sentence, ...rest }: StreamRecord): LogRecord {
  const own = Object.entries(rest).map(([field, value]) => [`holdpoint.${field}`, value] as const);
  return logRecord({
    time: knownTime(time),
    event: type,
    severity,
    body: sentence,
    // OpenTelemetry's conventional name for an id by which a receiver can drop a repeat.
    attributes: { "log.record.uid": rest.hash, ...Object.fromEntries(own) },
  });
}
