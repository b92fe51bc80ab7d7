import { statedCheckLimit } from "@/lib/audit/present/not-proved";
import { reportJson } from "@/lib/audit/report/version";
import type { Finding, Report } from "@/lib/audit/report/v2/report-format";
import type { AnyReport } from "@/lib/audit/report/versions";
import { type Bytes, toHex } from "@/lib/core/base/bytes";
import { counted } from "@/lib/core/base/numbers";
import { verifyInclusion } from "@/lib/core/crypto/merkle-proofs";
import { type Frontier, subtreesOf } from "@/lib/core/crypto/merkle-tree";
import type { NoteVerifier } from "@/lib/core/crypto/signed-note";
import {
  contextLine,
  frontierProof,
  type Predicate,
  type StatedCheck,
} from "@/lib/core/protocol/bundle";
import { ChainWalk } from "./chain-walk";
import { EnvelopeWalk } from "./envelope-walk";
import type { HoldMentions } from "./hold-mentions";
import { type ReadLine, readLogged, unknownFieldLimit } from "./read-logged";
import {
  type InputFile,
  LARGEST_WHOLE_FILE,
  MIB,
  parseAs,
  parseHashes,
  readLines,
  readText,
  requireAtMost,
} from "./read-text";
import { RegeneratedFiles } from "./regenerated-files";
import { RuleCheck } from "./rule-check";
import { type Attestation, openAttestation, type SignedFiles } from "./signed-files";
import { verifyStatedCheck } from "./stated-check";
import { keyName, openTrusted, type TrustedHead } from "./trust";
import { Failed, NeedsNewerVerifier, type Passed } from "./verdict";

export interface VerifiedBundle {
  head: TrustedHead;
  report: AnyReport;
  mentions: HoldMentions;
  /** The log's root at the size that was asked for, if the entries pass through it. */
  rootAtSize: Bytes | null;
  /** What is left unproved in this bundle, beyond what is in every one. */
  limits: string[];
  logCheck: StatedCheck | undefined;
}

interface Options {
  passed: Passed;
  size?: number;
  onProgress?(share: number): Promise<void> | void;
  onFinding?(finding: Finding): void;
}

const WORDING_LIMIT =
  "That the bundle's wording is fair. " +
  "report.pdf, VERIFY.txt and the columns title, detail and what_to_do of findings.csv are " +
  "the exporter's word. Have this verifier show the report in its own words.";

export async function verifyBundle(
  found: InputFile[],
  keys: NoteVerifier[],
  options: Options,
): Promise<VerifiedBundle> {
  const { passed } = options;
  const attestation = await openAttestation(found, keys);
  const { files, predicate, key } = attestation;
  passed(
    `attestation.json is signed by ${keyName(key)}, and lists exactly the files that are here.`,
  );

  const head = openTrusted(
    await readText(files.get("checkpoint"), MIB),
    keys.filter(({ name }) => name === predicate.origin),
    "The file checkpoint",
    "checkpoint",
  );
  await files.requireUnchanged("checkpoint");
  passed(
    `The checkpoint, of a log of ${counted(head.size, "entry", "entries")}, is signed by ` +
      `${keyName(head.key)}.`,
  );

  const bundle = await checkContents(attestation, head, options).catch(async (error: unknown) => {
    // What this verifier does not know must not hide a file that was changed.
    if (error instanceof NeedsNewerVerifier) await requireSignedBytes(files);
    throw error;
  });
  await requireSignedBytes(files);
  passed(
    "Every file has its signed SHA-256. report.pdf and VERIFY.txt are only signed, not regenerated.",
  );
  return bundle;
}

async function requireSignedBytes(files: SignedFiles): Promise<void> {
  for (const name of ["report.pdf", "VERIFY.txt"]) {
    requireAtMost(files.get(name), LARGEST_WHOLE_FILE);
  }
  await files.requireAllUnchanged();
}

/** Reads the context, the entries and the envelopes once, and works the report out from them. */
async function checkContents(
  { files, predicate, version, key }: Attestation,
  head: TrustedHead,
  options: Options,
): Promise<VerifiedBundle> {
  const { passed } = options;
  const chain = new ChainWalk(await readFrontier(files, head), head, predicate);
  const regenerated = new RegeneratedFiles(files, version.wording);
  const replay = version.replay(
    { ...predicate, checkpoint: { size: head.size, root: toHex(head.root) } },
    (name, text) => regenerated.write(name, text),
    options.onFinding,
  );
  const envelopes = new EnvelopeWalk(files.get("envelopes.jsonl"));
  const rules = new RuleCheck(replay, envelopes, [key.text, head.key.text]);

  let contextEntries = 0;
  for await (const logged of readContext(files.get("context.jsonl"), head, predicate)) {
    contextEntries += 1;
    await rules.take(logged, "context.jsonl");
  }
  await files.requireUnchanged("context.jsonl");
  const rootAtSize = await walkEntries(files, chain, rules, head, options);

  rules.requirePassed();
  passed(
    `The earlier entries that are given as context (${contextEntries}) are in the same log, ` +
      "and each step of a hold follows its opening.",
  );
  noteVotes(replay.counts, passed);
  await envelopes.finish();
  await files.requireUnchanged("envelopes.jsonl");
  noteEnvelopes(envelopes.counts, passed);

  const report = rules.finish(chain.last);
  const grants = report.report_version === 1 ? null : report.grants;
  if (grants?.count) noteGrants(grants, passed);
  if (report.report_version !== 1) noteResults(report.results, passed);
  regenerated.write("report.json", reportJson(report));
  await regenerated.requireEqual();
  envelopes.requireKnown();
  passed(
    version.wording
      ? "report.json and the CSV files are what the entries give, apart from the wording in " +
          "findings.csv, which is only signed."
      : "report.json and the CSV files are, byte for byte, what the entries give.",
  );
  const limits = version.wording ? [WORDING_LIMIT] : [];
  const { log_check: logCheck } = predicate;
  if (logCheck) {
    verifyStatedCheck(logCheck, head, predicate.to);
    passed(
      "The check of the whole log that the exporter states names this same history, and a time " +
        "less than a day before the export.",
    );
    limits.push(statedCheckLimit(logCheck));
  }
  if (grants?.uses.as_logged) limits.push(loggedScopeLimit(grants.uses.as_logged));
  if (rules.unknownFieldAt !== null) limits.push(unknownFieldLimit(rules.unknownFieldAt));
  return { head, report, mentions: rules.mentions, rootAtSize, limits, logCheck };
}

/** Returns the log's root at `size`, if the entries pass through it. */
async function walkEntries(
  files: SignedFiles,
  chain: ChainWalk,
  rules: RuleCheck,
  head: TrustedHead,
  { passed, size, onProgress }: Options,
): Promise<Bytes | null> {
  const firstIndex = chain.size;
  let rootAtSize = chain.size === size ? chain.reached.root : null;
  for await (const line of readLines(files.get("entries.jsonl"))) {
    const logged = chain.step(line);
    if (logged) await rules.take(logged, "entries.jsonl");
    else if (chain.leadIn) rules.takeLeadIn(chain.leadIn);
    if (chain.size === size) rootAtSize = chain.reached.root;
    if (chain.size % 1000 === 0) {
      await onProgress?.((chain.size - firstIndex) / (head.size - firstIndex));
    }
  }
  chain.finish();
  await files.requireUnchanged("entries.jsonl");
  passed(
    `Entries ${firstIndex} to ${head.size - 1} link up, rise in time, and give the ` +
      "checkpoint's root. Nothing is cut from either end of the period.",
  );
  return rootAtSize;
}

function noteVotes(
  { votes, signatures }: { votes: number; signatures: number },
  passed: Passed,
): void {
  passed(
    `Each approval and denial (${votes}) is by a person entitled to it then, and each ` +
      "approved hold had all that its rules demand.",
  );
  if (signatures === 0) return;
  passed(
    `Each passkey signature (${signatures}) is by that person's enrolled key, over that very ` +
      "decision, reason and hold.",
  );
}

function noteGrants({ count, uses }: Report["grants"], passed: Passed): void {
  passed(`Each grant (${count}) is no more than every approver of its hold gave.`);
  if (uses.total === 0) return;
  passed(
    `Each action under a grant (${uses.total}) came while that was live, and kept to its terms ` +
      `and its scope (${uses.recomputed} worked out again from the call, ${uses.as_logged} ` +
      "compared as logged).",
  );
}

function noteResults({ reports }: Report["results"], passed: Passed): void {
  if (reports.total === 0) return;
  passed(
    `Each result (${reports.total}) says rightly whether its action had been approved, granted ` +
      "or denied. How the action ended is its machine's word.",
  );
}

function loggedScopeLimit(uses: number): string {
  return (
    `That ${counted(uses, "action")} under a grant had the scope that the portal logged. ` +
    "The call, or the one that the grant came from, is erased or withheld."
  );
}

function noteEnvelopes({ kept, withheld, erased }: EnvelopeWalk["counts"], passed: Passed): void {
  const caveat = withheld + erased > 0 ? " Why one is not here is the exporter's word." : "";
  passed(
    "Every command or task in envelopes.jsonl is the one that its entry sealed " +
      `(${kept} here, ${withheld} withheld, ${erased} erased).${caveat}`,
  );
}

async function readFrontier(files: SignedFiles, head: TrustedHead): Promise<Frontier> {
  const where = { file: "proof.json" };
  const { first_index, frontier } = parseAs(
    frontierProof,
    await readText(files.get("proof.json"), MIB),
    "proof.json",
    where,
  );
  await files.requireUnchanged("proof.json");
  if (
    first_index >= head.size ||
    frontier.length !== subtreesOf({ start: 0, end: first_index }).length
  ) {
    throw new Failed("proof.json does not fit the checkpoint.", where);
  }
  return { size: first_index, hashes: parseHashes(frontier, "proof.json", where) };
}

async function* readContext(
  file: InputFile,
  head: TrustedHead,
  { from }: Predicate,
): AsyncGenerator<ReadLine> {
  let number = 0;
  let previous = -1;
  for await (const text of readLines(file)) {
    number += 1;
    const what = `Line ${number} of ${file.name}`;
    const { entry: line, proof } = parseAs(contextLine, text, what, { file: file.name });
    const { logged, leaf } = readLogged(line, what, { file: file.name });
    const where = { file: file.name, entry: logged.index };
    if (!verifyInclusion(leaf, logged.index, parseHashes(proof, what, where), head)) {
      throw new Failed(
        `${what}, entry ${logged.index}, is not in the log that the checkpoint signs.`,
        where,
      );
    }
    if (logged.index <= previous || logged.time >= from) {
      throw new Failed(
        `${what}, entry ${logged.index}, is repeated, out of order, or not from before the period.`,
        where,
      );
    }
    previous = logged.index;
    yield logged;
  }
}
