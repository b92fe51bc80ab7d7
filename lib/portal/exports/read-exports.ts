import { type WordedReport, wordReport } from "@/lib/audit/present/word-report";
import type { AnyReport } from "@/lib/audit/report/versions";
import { toHex } from "@/lib/core/base/bytes";
import { Refusal } from "@/lib/core/base/errors";
import { sha256 } from "@/lib/core/crypto/primitives";
import type {
  AttestationItem,
  FindingResponse,
  SampleCommands,
} from "@/lib/core/protocol/attestations-api";
import { type Page, pageOf, readCursor } from "@/lib/portal/db/paging";
import type { Reader } from "@/lib/portal/db/platform";
import type { Portal } from "@/lib/portal/log/log";
import { proveLines } from "@/lib/portal/log/prove";
import { readEntries, type StoredEntry } from "@/lib/portal/log/read-entries";
import type { Attestation } from "@/prisma/generated/client";
import { readSampleCommands } from "./bundle-envelopes";
import { readResponses } from "./finding-responses";
import { readStoredBundle } from "./store-bundle";

type Row = Omit<Attestation, "report" | "envelopes">;
type Described = AttestationItem & { build: string; reportHash: string | null };

export async function listExports(
  reader: Reader,
  { limit, cursor }: { limit: number; cursor?: string },
): Promise<Page<AttestationItem>> {
  const [before] = readCursor(cursor, 1);
  const where = { orgId: reader.orgId, requestedIndex: { lt: before } };
  const rows = await reader.db.attestation.findMany({
    where,
    omit: { report: true, envelopes: true },
    orderBy: { requestedIndex: "desc" },
    take: limit + 1,
  });
  const page = pageOf(rows, limit, (row) => [row.requestedIndex]);
  return { ...page, items: describe(page.items, await entriesOf(reader, page.items)) };
}

export async function readExport(portal: Portal, id: string): Promise<Described> {
  const rows = await portal.db.attestation.findMany({
    where: { orgId: portal.orgId, id },
    omit: { report: true, envelopes: true },
  });
  const stored = await entriesOf(portal, rows);
  const [item] = describe(rows, stored);
  if (!item) throw new Refusal("not_found", "There is no such export.");
  // What is served is checked against these entries, which whoever changed it could have changed to
  // match.
  if (item.status === "ready") await proveLines(portal, await portal.log.head(), stored);
  return item;
}

export async function bundleOf(
  reader: Reader,
  item: Described,
): Promise<{ fileName: string; chunks: AsyncGenerator<Uint8Array> }> {
  requireReady(item);
  if (item.erased_index !== null) {
    throw new Refusal(
      "erased",
      `This bundle held a command that entry ${item.erased_index} erased, so it was deleted. ` +
        "Export the period again.",
    );
  }
  const read = (): AsyncGenerator<Uint8Array> =>
    readStoredBundle(reader, { attestationId: item.id, build: item.build }, item.sha256 ?? "");
  // Read through once first: after the headers have gone, a changed bundle could only break off
  // with no cause.
  for await (const chunk of read()) void chunk;
  return { fileName: `holdpoint-attestation-${item.log_index}.zip`, chunks: read() };
}

export async function readReport(
  portal: Portal,
  id: string,
): Promise<{ report: WordedReport; commands: SampleCommands; responses: FindingResponse[] }> {
  const item = await readExport(portal, id);
  requireReady(item);
  const json =
    (await portal.db.attestation.findUnique({ where: { id }, select: { report: true } }))?.report ??
    "";
  if (toHex(sha256(json)) !== item.reportHash) {
    throw new Refusal(
      "record_altered",
      "The stored report no longer has the SHA-256 that the log records.",
    );
  }
  const report = JSON.parse(json) as AnyReport;
  // Anyone who can read gets this, so what may hold a secret is withheld whatever the bundle has.
  return {
    report: wordReport(report),
    commands: await readSampleCommands(portal, report, false),
    responses: await readResponses(portal, report),
  };
}

function requireReady({ status, error }: AttestationItem): void {
  if (status !== "ready") {
    throw new Refusal(
      "not_ready",
      status === "building" ? "This export is still being built." : `This export failed. ${error}`,
    );
  }
}

function entriesOf(reader: Reader, rows: Row[]): Promise<StoredEntry[]> {
  return readEntries(reader, {
    index: { in: rows.flatMap((row) => [row.requestedIndex, row.exportedIndex ?? -1n]) },
  });
}

/**
 * What was asked for, and the hash of what came of it, are read from the log. The row only tracks
 * the work.
 */
function describe(rows: Row[], stored: StoredEntry[]): Described[] {
  const entries = new Map(stored.map(({ index, entry }) => [BigInt(index), entry]));
  return rows.flatMap(
    ({ id, status, progress, error, build, requestedIndex, exportedIndex, erasedIndex }) => {
      const request = entries.get(requestedIndex);
      const exported = entries.get(exportedIndex ?? -1n);
      if (request?.type !== "attestation.requested" || request.data.attestation !== id) return [];
      const result =
        exported?.type === "attestation.exported" && exported.data.attestation === id
          ? exported.data
          : null;
      const { from, to, time_zone, include_secrets } = request.data;
      return {
        id,
        status,
        from,
        to,
        time_zone,
        include_secrets,
        requested_by: request.actor.name ?? null,
        requested_at: request.time,
        log_index: request.index,
        progress,
        sha256: result?.sha256 ?? null,
        bytes: result?.bytes ?? null,
        error: status === "failed" ? error : null,
        erased_index: erasedIndex === null ? null : Number(erasedIndex),
        build: build ?? "",
        reportHash: result?.report_sha256 ?? null,
      };
    },
  );
}
