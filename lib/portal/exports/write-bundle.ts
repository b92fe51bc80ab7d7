import { renderPdf } from "@/lib/audit/pdf/render-pdf";
import { wordFinding } from "@/lib/audit/present/finding-words";
import { presentReport } from "@/lib/audit/present/present-report";
import { wordReport } from "@/lib/audit/present/word-report";
import { ReportBuilder } from "@/lib/audit/report/v2/build-report";
import type { Report } from "@/lib/audit/report/v2/report-format";
import { type Logged, reportJson } from "@/lib/audit/report/version";
import { ChainWalk } from "@/lib/audit/verify/chain-walk";
import { readLogged } from "@/lib/audit/verify/read-logged";
import { isOfSameLog } from "@/lib/audit/verify/stated-check";
import { Failed } from "@/lib/audit/verify/verdict";
import { toBase64, toHex, utf8 } from "@/lib/core/base/bytes";
import { signCheckpoint } from "@/lib/core/crypto/checkpoint";
import { signDsse } from "@/lib/core/crypto/dsse";
import { consistencyRanges } from "@/lib/core/crypto/merkle-proofs";
import { subtreesOf } from "@/lib/core/crypto/merkle-tree";
import {
  PAYLOAD_TYPE,
  PREDICATE_TYPE,
  type StatedCheck,
  type Statement,
  STATEMENT_TYPE,
} from "@/lib/core/protocol/bundle";
import type { Reader } from "@/lib/portal/db/platform";
import { asBroken } from "@/lib/portal/log-check/broken";
import { checkErased } from "@/lib/portal/log-check/check-envelopes";
import { type CheckedPeriod, checkPeriod } from "@/lib/portal/log-check/check-period";
import type { Portal } from "@/lib/portal/log/log";
import { extendsHead, proveLines } from "@/lib/portal/log/prove";
import { readProof, readSubtrees } from "@/lib/portal/log/read-tree";
import type { Prisma } from "@/prisma/generated/client";
import { envelopeLinesOf, readSampleCommands } from "./bundle-envelopes";
import type { Spool } from "./spool";
import { verifyInstructions } from "./verify-instructions";

const ENTRIES_A_PAGE = 500;

interface Written {
  checkpoint: string;
  report: string;
  date: Date;
  /** The entries whose envelopes are in the bundle. */
  envelopes: number[];
}

/**
 * Writes every file of the bundle that the entry at `requestedIndex` asks for. `onProgress` may
 * throw to stop it.
 */
export async function writeBundle(
  portal: Portal,
  requestedIndex: number,
  spool: Spool,
  onProgress: (share: number) => void,
): Promise<Written> {
  const period = await checkPeriod(portal, requestedIndex, (share) =>
    onProgress(share * 0.6),
  ).catch(failExport);
  const { request, head } = period;
  const { from, to, time_zone, include_secrets } = request.data;
  const { report, envelopes } = await writePeriod(portal, period, spool, (share) =>
    onProgress(0.6 + share * 0.4),
  );

  const current = await portal.log.head();
  if (!(await extendsHead(portal, head, current))) {
    throw new Failed("The period's entries are not those that the log's signed head covers.");
  }
  const { signer } = current;
  const checkpoint = signCheckpoint(head, signer);
  const date = new Date(request.time);
  const logCheck = await stateCheck(portal, period);
  const worded = wordReport(report, undefined, logCheck);
  const blocks = presentReport(
    worded,
    await readSampleCommands(portal, report, include_secrets),
    "paper",
  );
  const json = reportJson(report);
  spool.write("checkpoint", checkpoint);
  spool.write("report.json", json);
  spool.write("report.pdf", await renderPdf(blocks, { footer: report.scope.origin, date }));
  spool.write("VERIFY.txt", verifyInstructions(worded, signer.verifier));
  const statement: Statement = {
    _type: STATEMENT_TYPE,
    subject: spool.close().map(({ name, sha256 }) => ({ name, digest: { sha256 } })),
    predicateType: PREDICATE_TYPE,
    predicate: {
      origin: report.scope.origin,
      from,
      to,
      time_zone,
      report_version: report.report_version,
      log_check: logCheck,
    },
  };
  spool.write(
    "attestation.json",
    `${JSON.stringify(signDsse(PAYLOAD_TYPE, utf8(JSON.stringify(statement)), signer))}\n`,
  );
  return { checkpoint, report: json, date, envelopes };
}

function failExport(error: unknown): never {
  throw new Failed(asBroken(error).message);
}

/** The full check that the export rests on, with the proof that it was a check of this log. */
async function stateCheck(
  portal: Portal,
  { record, usedAt, head }: CheckedPeriod,
): Promise<StatedCheck> {
  const { time, size, root } = record;
  const ranges =
    size === head.size
      ? []
      : consistencyRanges(Math.min(size, head.size), Math.max(size, head.size));
  const proof = (await readProof(portal, ranges)).map(toBase64);
  const stated = { time, size, root, proof, used_at: usedAt };
  if (isOfSameLog(stated, head)) return stated;
  throw new Failed("The log's stored hashes were changed during the export.");
}

/** Everything that comes of the entries, in one pass, a page at a time. */
async function writePeriod(
  portal: Portal,
  { request: { data: asked }, first, head, context }: CheckedPeriod,
  spool: Spool,
  onProgress: (share: number) => void,
): Promise<{ report: Report; envelopes: number[] }> {
  const { size } = head;
  const frontier = await readSubtrees(portal, subtreesOf({ start: 0, end: first }));
  const builder = new ReportBuilder(
    { ...asked, origin: portal.log.keyring.origin, checkpoint: { size, root: toHex(head.root) } },
    (name, text) => spool.write(name, text),
    wordFinding,
  );
  const envelopes: number[] = [];
  const writeEnvelopes = async (page: Logged[]): Promise<void> => {
    const erased: number[] = [];
    for await (const line of envelopeLinesOf(
      portal,
      page.map(({ entry }) => entry),
      asked.include_secrets,
    )) {
      spool.write("envelopes.jsonl", `${JSON.stringify(line)}\n`);
      if (line.status === "erased") erased.push(line.index);
      if (line.status !== "kept") continue;
      envelopes.push(line.index);
      builder.noteKept(line.index);
    }
    // No verifier can test this claim, and a mark may have been added since the check.
    await checkErased(portal, erased).catch(failExport);
  };
  spool.write(
    "proof.json",
    `${JSON.stringify({ first_index: first, frontier: frontier.map(toBase64) })}\n`,
  );
  for (const name of ["context.jsonl", "envelopes.jsonl"]) spool.write(name, "");

  for (let low = 0; low < context.length; low += ENTRIES_A_PAGE) {
    onProgress(0);
    const rows = await readLines(portal, { in: context.slice(low, low + ENTRIES_A_PAGE) });
    const proofs = await proveLines(portal, head, rows);
    const page = rows.map(({ index, line }) => readLogged(line, `Entry ${index}`, {}).logged);
    for (const [position, logged] of page.entries()) {
      spool.write(
        "context.jsonl",
        `${JSON.stringify({ entry: logged.line, proof: proofs[position]?.map(toBase64) })}\n`,
      );
      builder.addContext(logged);
    }
    await writeEnvelopes(page);
  }

  const chain = new ChainWalk({ size: first, hashes: frontier }, head, asked);
  for (let low = first; low < size; low += ENTRIES_A_PAGE) {
    onProgress((low - first) / (size - first));
    const rows = await readLines(portal, { gte: low, lt: Math.min(low + ENTRIES_A_PAGE, size) });
    const page = rows.flatMap(({ line }) => chain.step(line) ?? []);
    spool.write("entries.jsonl", rows.map(({ line }) => `${line}\n`).join(""));
    for (const logged of page) builder.add(logged);
    await writeEnvelopes(page);
  }
  chain.finish();
  return { report: builder.finish(chain.last), envelopes };
}

async function readLines(
  { db, orgId }: Reader,
  index: Prisma.BigIntFilter,
): Promise<{ index: number; line: string }[]> {
  const rows = await db.logEntry.findMany({
    where: { orgId, index },
    select: { index: true, line: true },
    orderBy: { index: "asc" },
  });
  return rows.map((row) => ({ index: Number(row.index), line: row.line }));
}
