import { ReportBuilder } from "@/lib/audit/report/build-report";
import { UnsoundHistory } from "@/lib/audit/report/hold-book";
import { type Logged, type Report, reportJson } from "@/lib/audit/report/report-format";
import { VoteAudit } from "@/lib/core/approval-rules/vote-audit";
import { type Bytes, toHex } from "@/lib/core/base/bytes";
import { counted } from "@/lib/core/base/numbers";
import { verifyInclusion } from "@/lib/core/crypto/merkle-proofs";
import { type Frontier, subtreesOf } from "@/lib/core/crypto/merkle-tree";
import type { NoteVerifier } from "@/lib/core/crypto/signed-note";
import { EngineAudit } from "@/lib/core/policy/engine-audit";
import { contextLine, frontierProof, type Predicate } from "@/lib/core/protocol/bundle";
import { ChainWalk, readLogged } from "./chain-walk";
import { bundledSeal, EnvelopeWalk } from "./envelope-walk";
import { HoldMentions } from "./hold-mentions";
import {
  type InputFile,
  MIB,
  parseAs,
  parseHashes,
  readLines,
  readText,
  requireAtMost,
} from "./read-text";
import { RegeneratedFiles } from "./regenerated-files";
import { SignedFiles } from "./signed-files";
import { keyName, openTrusted, type TrustedHead } from "./trust";
import { CannotCheck, Failed, type Passed } from "./verdict";

export interface VerifiedBundle {
  head: TrustedHead;
  report: Report;
  mentions: HoldMentions;
  /** The log's root at the size that was asked for, if the entries pass through it. */
  rootAtSize: Bytes | null;
}

interface Options {
  passed: Passed;
  size?: number;
  onProgress?(share: number): Promise<void> | void;
}

/** The PDF has a bounded length, and the rest are smaller. */
const LARGEST_OTHER_FILE = 64 * MIB;

export async function verifyBundle(
  found: InputFile[],
  keys: NoteVerifier[],
  options: Options,
): Promise<VerifiedBundle> {
  const { passed } = options;
  const files = await SignedFiles.open(found, keys);
  const { predicate } = files;
  passed(
    `attestation.json is signed by ${keyName(files.key)}, and lists exactly the files that are here.`,
  );

  const head = openTrusted(
    await readText(files.get("checkpoint"), MIB),
    keys.filter(({ name }) => name === predicate.origin),
    "The file checkpoint",
    "checkpoint",
  );
  await files.requireUnchanged("checkpoint");
  passed(
    `The checkpoint, of a log of ${counted(head.size, "entry", "entries")}, is signed by ${keyName(head.key)}.`,
  );

  const regenerated = new RegeneratedFiles();
  const { report, ...replayed } = await replay(files, head, regenerated, options);
  regenerated.write("report.json", reportJson(report));
  await regenerated.requireEqual(files);
  passed("report.json and the CSV files are, byte for byte, what the entries give.");

  for (const name of ["report.pdf", "VERIFY.txt"]) {
    requireAtMost(files.get(name), LARGEST_OTHER_FILE);
  }
  for (const name of files.signed.keys()) await files.requireUnchanged(name);
  passed(
    "Every file has its signed SHA-256. report.pdf and VERIFY.txt are only signed, not regenerated.",
  );
  return { head, report, ...replayed };
}

/** Reads the context, the entries and the envelopes once, checking each and feeding the report. */
async function replay(
  files: SignedFiles,
  head: TrustedHead,
  regenerated: RegeneratedFiles,
  { passed, size, onProgress }: Options,
): Promise<Omit<VerifiedBundle, "head">> {
  const { predicate } = files;
  const frontier = await readFrontier(files, head);
  const firstIndex = frontier.size;
  const chain = new ChainWalk(frontier, head, predicate);
  const envelopes = new EnvelopeWalk(files.get("envelopes.jsonl"));
  const builder = new ReportBuilder(
    { ...predicate, checkpoint: { size: head.size, root: toHex(head.root) } },
    (name, text) => regenerated.write(name, text),
  );
  const mentions = new HoldMentions();
  const votes = new VoteAudit(predicate.origin);
  const engine = new EngineAudit();
  // A changed entry shows only at the next link, so what else goes wrong waits until the chain has
  // been named or cleared.
  let laterFault: unknown = null;
  const take = async (logged: Logged, file: string): Promise<void> => {
    if (laterFault) return;
    try {
      if (file === "context.jsonl") builder.addContext(logged);
      else builder.add(logged);
      mentions.add(logged, file === "entries.jsonl");
      if (
        logged.entry?.type === "log.key_rotated" &&
        [files.key.text, head.key.text].includes(logged.entry.data.previous_key)
      ) {
        throw new Failed(
          `The bundle is signed by a key that its own entry ${logged.index} retired.`,
          { file, entry: logged.index },
        );
      }
      const objection =
        logged.entry &&
        (engine.take(logged.entry, file === "context.jsonl") ??
          (VoteAudit.concerns(logged.entry) ? await votes.take(logged.entry) : null));
      if (objection) throw new Failed(objection, { file, entry: logged.index });
      const seal = bundledSeal(logged.entry);
      if (seal) await envelopes.expect(logged.index, seal);
    } catch (error) {
      const where = { file, entry: logged.index };
      if (error instanceof CannotCheck) throw error;
      laterFault =
        error instanceof Failed
          ? error
          : new Failed(
              error instanceof UnsoundHistory
                ? error.message
                : `Entry ${logged.index} holds a value that no portal writes.`,
              where,
            );
    }
  };

  let contextEntries = 0;
  for await (const logged of readContext(files.get("context.jsonl"), head, predicate)) {
    contextEntries += 1;
    await take(logged, "context.jsonl");
  }
  await files.requireUnchanged("context.jsonl");

  let rootAtSize = chain.size === size ? chain.reached.root : null;
  for await (const line of readLines(files.get("entries.jsonl"))) {
    const logged = chain.step(line);
    if (logged) await take(logged, "entries.jsonl");
    if (chain.size === size) rootAtSize = chain.reached.root;
    if (chain.size % 1000 === 0) {
      await onProgress?.((chain.size - firstIndex) / (head.size - firstIndex));
    }
  }
  chain.finish();
  await files.requireUnchanged("entries.jsonl");
  passed(
    `Entries ${firstIndex} to ${head.size - 1} link up, rise in time, and give the checkpoint's root. Nothing is cut from either end of the period.`,
  );
  if (laterFault) throw laterFault;
  passed(
    `The earlier entries that are given as context (${contextEntries}) are in the same log, and each step of a hold follows its opening.`,
  );
  passed(
    `Each approval and denial (${votes.counts.votes}) is by a person entitled to it then, and each approved hold had all that its rules demand.`,
  );
  if (votes.counts.signatures > 0) {
    passed(
      `Each passkey signature (${votes.counts.signatures}) is by that person's enrolled key, over that very decision, reason and hold.`,
    );
  }
  await envelopes.finish();
  await files.requireUnchanged("envelopes.jsonl");
  const { kept, withheld, erased } = envelopes.counts;
  passed(
    `Every command or task in envelopes.jsonl is the one that its entry sealed (${kept} here, ${withheld} withheld, ${erased} erased).${withheld + erased > 0 ? " Why one is not here is the exporter's word." : ""}`,
  );
  return { report: builder.finish(chain.last), mentions, rootAtSize };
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
): AsyncGenerator<Logged> {
  let [number, previous] = [0, -1];
  for await (const text of readLines(file)) {
    const what = `Line ${++number} of ${file.name}`;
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
