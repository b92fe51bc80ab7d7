// The settings and the test of a stream of the log. lib/portal/stream/ sends its entries.
import { z } from "zod";
import { invalidField } from "@/lib/core/protocol/check-input";
import { httpUrl, textUpTo } from "@/lib/core/protocol/fields";
import { STREAM_TYPE } from "@/lib/core/protocol/stream-api";
import { now } from "@/lib/portal/db/clock";
import { type Attempt, defineChannel, required } from "../adapter";
import { exportLogs, logRecord, type OtlpAccess } from "../otlp/export-logs";
import { readHeaders } from "../otlp/read-headers";

export const otlp = defineChannel({
  type: STREAM_TYPE,
  audience: "log",
  words: {
    name: "OpenTelemetry",
    one: "an OpenTelemetry stream",
    icon: "stream",
    purpose: "Streams the whole log to a collector or a SIEM.",
    name_example: "Security team",
    address: "{destination}",
    tested: "The receiver accepted a test.",
    removal: "Entries that it has not taken yet are not sent. They stay in the log.",
  },
  fields: {
    url: httpUrl.describe(
      "An OTLP/HTTP receiver. One with no path gets /v1/logs. It is never shown again.",
    ),
    headers: textUpTo(8192)
      .nullish()
      .describe("One `Name: value` to a line. They are never shown again. Null removes them."),
    start: z
      .enum(["first", "now"])
      .optional()
      .describe("Where in the log a new channel begins. By default, at the first entry."),
  },
  changeFields: {
    resend: z.boolean().optional().describe("Sends the whole log again, from its first entry."),
  },
  form: {
    rows: [
      {
        fields: [
          {
            name: "url",
            label: "URL",
            control: "url",
            secret: true,
            placeholder: "https://collector.example.com:4318",
            hint: "It must take OTLP/HTTP as JSON. A URL with no path gets /v1/logs.",
          },
        ],
      },
      {
        toggle: { name: "has_headers", label: "Send headers, such as a token" },
        fields: [
          {
            name: "headers",
            label: "Headers",
            control: "lines",
            secret: true,
            nullable: true,
            placeholder: "Authorization: Bearer …",
            hint: "One to a line. They are stored encrypted, and never shown again.",
          },
        ],
      },
      {
        only_new: true,
        fields: [
          {
            name: "start",
            label: "Start from",
            control: "select",
            options: [
              { value: "first", label: "The log's first entry" },
              { value: "now", label: "Now", hint: "For a receiver that refuses old records." },
            ],
          },
        ],
      },
    ],
    change_options: [
      {
        name: "resend",
        label: "Send the whole log again",
        hint: "Otherwise it goes on from where it is, also at a new URL.",
      },
    ],
  },
  accessFrom(body, before: OtlpAccess | null): OtlpAccess {
    if (before && body.start) throw invalidField(["start"], "is only for a new channel");
    const url = new URL(required("url", body.url ?? before?.url));
    if (url.pathname === "/") url.pathname = "/v1/logs";
    if (body.headers !== undefined || !before) {
      return { url: url.href, headers: readHeaders(body.headers ?? "") };
    }
    // Whoever may change the address must not thereby learn the stored token.
    if (hasHeaders(before) && new URL(before.url).origin !== url.origin) {
      throw invalidField(["headers"], "must be given again, or removed, when the host changes");
    }
    return { url: url.href, headers: before.headers };
  },
  destinationOf: ({ url }) => new URL(url).host,
  shown: {
    schema: z.object({ has_headers: z.boolean().describe("Whether headers are stored.") }),
    of: (access) => ({ has_headers: hasHeaders(access) }),
  },
  async onSave({ db }, id, { start, resend }, isNew) {
    const isFromFirst = isNew ? start !== "now" : resend;
    // The change may be the mend that it was waiting for.
    const afresh = { dueAt: 0n, failures: 0, error: null };
    await db.channel.update({
      where: { id },
      data: { ...afresh, ...(isFromFirst && { cursor: 0n, lastHash: null }) },
    });
  },
  send: sendTest,
});

function hasHeaders({ headers }: OtlpAccess): boolean {
  return Object.keys(headers).length > 0;
}

/** A test is the only message that a stream gets. It has no index, since it is no entry. */
async function sendTest({ platform, channel, access, signal }: Attempt<OtlpAccess>): Promise<void> {
  const test = logRecord({
    time: now(),
    event: "channel.test",
    severity: "INFO",
    body: "A test from Holdpoint.",
    attributes: {},
  });
  await exportLogs(platform, access, [test], signal);
  await platform.db.channel.updateMany({ where: { id: channel.id }, data: { dueAt: 0n } });
}
