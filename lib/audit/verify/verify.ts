import canonicalize from "canonicalize";
import { caveats, notProved } from "@/lib/audit/present/not-proved";
import { plainText } from "@/lib/audit/present/plain-text";
import {
  findingWords,
  grantWords,
  lateStart,
  presentReport,
} from "@/lib/audit/present/present-report";
import { resultWords } from "@/lib/audit/present/result-blocks";
import { wordReport } from "@/lib/audit/present/word-report";
import { ADDED_STATE, type Finding } from "@/lib/audit/report/v2/report-format";
import type { AnyReport } from "@/lib/audit/report/versions";
import { fromUtf8 } from "@/lib/core/base/bytes";
import { counted } from "@/lib/core/base/numbers";
import { claimedHead } from "@/lib/core/crypto/checkpoint";
import { parseReceipt, RECEIPT_HEADER } from "@/lib/core/crypto/receipt";
import type { NoteVerifier } from "@/lib/core/crypto/signed-note";
import { type ConsistencyProof, consistencyProof, SIGNED_FILES } from "@/lib/core/protocol/bundle";
import { openZip, type Seekable } from "./open-zip";
import { type InputFile, MIB, parseAs, savedText } from "./read-text";
import { requireSameHistory } from "./same-history";
import { keyName, openTrusted, parseKeys, type TrustedHead } from "./trust";
import { CannotCheck, Failed, type Passed, type Verdict } from "./verdict";
import { type VerifiedBundle, verifyBundle } from "./verify-bundle";
import { verifyReceipt } from "./verify-receipt";

/** A zip, a receipt or a checkpoint; or the files of an unzipped bundle. */
export type Input = Seekable | { name: string; files: InputFile[] };

export interface Request {
  input: Input;
  keys: string[];
  /** Something kept from before, whose history the input must share. */
  after?: Input;
  proof?: Seekable;
  /** Adds a verified bundle's report, with every finding, in this verifier's own words. */
  withReport?: boolean;
  onProgress?(share: number): Promise<void> | void;
}

type Verified = Partial<VerifiedBundle> & { head: TrustedHead; detail: string; limits: string[] };

/** A checkpoint means something alone. */
const PARTS = [...SIGNED_FILES, "attestation.json"].filter((name) => name !== "checkpoint");
const LATER_RECEIPT = /^c2sp\.org\/tlog-proof@v([2-9]|[1-9]\d+)\n/;

/** Needs no server, database or network. */
export async function verify({
  input,
  keys: keyTexts,
  after,
  proof,
  withReport,
  onProgress,
}: Request): Promise<Verdict> {
  const checked: string[] = [];
  const passed: Passed = (sentence) => void checked.push(sentence);
  // What cannot be checked must not hide what fails, so every check that can be made is made.
  const faults: unknown[] = [];
  const setAside = (fault: unknown): undefined => void faults.push(fault);
  try {
    const keys = parseKeys(keyTexts);
    if (proof && !after) {
      setAside(
        new CannotCheck(
          "A consistency proof was given, but not the earlier bundle or checkpoint that it " +
            "is to be compared with.",
        ),
      );
    }
    const given = proof && (await readProof(proof).catch(setAside));
    const kept = after && (await verifyEarlier(after, keys).catch(setAside));
    const findings: Finding[] = [];
    const main = await verifyOne(input, keys, {
      passed,
      size: kept?.head.size,
      onProgress,
      onFinding: withReport ? (finding) => findings.push(finding) : undefined,
    });
    if (after && kept) {
      try {
        requireSameHistory(main.head, kept.head, after.name, {
          rootAtSize: main.rootAtSize ?? null,
          proof: given ?? null,
        });
        passed(`It has the same history as ${after.name}, which signs ${kept.head.size} entries.`);
        if (main.report && kept.report) compareStates(kept.report, main.report, after.name, passed);
      } catch (error) {
        if (!(error instanceof CannotCheck)) throw error;
        setAside(error);
      }
      const leftOut = kept.mentions && main.mentions?.leftOutOf(kept.mentions);
      if (leftOut !== undefined) {
        throw new Failed(
          `context.jsonl leaves out entry ${leftOut} of ${after.name}, which is about a hold ` +
            "that this period refers to.",
          { file: "context.jsonl", entry: leftOut },
        );
      }
    }
    if (faults.length > 0) throw faults[0];
    const verdict: Verdict = {
      status: "verified",
      detail: main.detail,
      file: null,
      entry: null,
      checked,
      not_proved: main.limits,
    };
    if (withReport && main.report) {
      verdict.report = plainText(
        presentReport(wordReport(main.report, findings, main.logCheck), {}, "verifier"),
      );
    }
    return verdict;
  } catch (error) {
    return verdictOf([error, ...faults].find((fault) => fault instanceof Failed) ?? error, checked);
  }
}

export function verdictOf(error: unknown, checked: string[] = []): Verdict {
  if (!(error instanceof Failed || error instanceof CannotCheck)) throw error;
  const { file = null, entry = null } = error instanceof Failed ? error.where : {};
  return {
    status: error instanceof Failed ? "failed" : "unchecked",
    detail: error.message,
    file,
    entry,
    checked,
    not_proved: [],
  };
}

async function verifyEarlier(input: Input, keys: NoteVerifier[]): Promise<Verified> {
  try {
    return await verifyOne(input, keys, { passed() {} });
  } catch (error) {
    throw error instanceof Failed
      ? new Failed(`The earlier file, ${input.name}, does not verify. ${error.message}`, {
          ...error.where,
          file: input.name,
        })
      : error;
  }
}

/** A file that is no proof at all, such as a saved error page, says nothing about the bundle. */
async function readProof(file: Seekable): Promise<ConsistencyProof> {
  try {
    return parseAs(consistencyProof, await smallText(file), file.name, {});
  } catch (error) {
    throw error instanceof Failed
      ? new CannotCheck(
          `${file.name} is not a consistency proof. Save the portal's whole reply from ` +
            "/api/v1/log/consistency, which needs a token or a session.",
        )
      : error;
  }
}

async function verifyOne(
  input: Input,
  keys: NoteVerifier[],
  options: Parameters<typeof verifyBundle>[2],
): Promise<Verified> {
  const { name } = input;
  if ("files" in input || fromUtf8(await input.read(0, Math.min(2, input.size))) === "PK") {
    const bundle = await verifyBundle(
      "files" in input ? input.files : await openZip(input),
      keys,
      options,
    );
    const limits = [...bundle.limits, ...notProved];
    return { ...bundle, detail: summaryOf(bundle.report), limits };
  }
  // Nothing signs a file's name, so it excuses only what is neither a receipt nor a checkpoint.
  const refuse = (error: unknown): never => {
    throw error instanceof Failed && PARTS.includes(name)
      ? new CannotCheck(
          `${name} is only one file of a bundle. Give the whole zip, or all of its unzipped folder.`,
        )
      : error;
  };
  const text = await smallText(input).catch(refuse);
  if (text.startsWith(`${RECEIPT_HEADER}\n`)) {
    return verifyReceipt(text, name, keys, options.passed);
  }
  if (LATER_RECEIPT.test(text)) refuseLaterReceipt(text, name, keys);
  if (!claimedHead(text)) {
    refuse(new Failed(`${name} is not a bundle, a receipt or a checkpoint.`, { file: name }));
  }
  const head = openTrusted(text, keys, name, name);
  options.passed(`The checkpoint is signed by ${keyName(head.key)}.`);
  const limits = [
    "What any entry says. A checkpoint has only their number and their root hash.",
    caveats.otherHistory,
  ];
  return {
    head,
    limits,
    detail: `This is a checkpoint of ${head.key.name}, at ${counted(head.size, "entry", "entries")}.`,
  };
}

/** Anyone can change the first line, so it must not save a forgery from failing. */
function refuseLaterReceipt(text: string, name: string, keys: NoteVerifier[]): never {
  const asFirstVersion = text.replace(LATER_RECEIPT, `${RECEIPT_HEADER}\n`);
  if (parseReceipt(asFirstVersion)) verifyReceipt(asFirstVersion, name, keys, () => {});
  throw new CannotCheck(
    `${name} claims to be a receipt of a later version than this verifier knows. ` +
      "Nothing signs that claim, so do not rely on the file.",
  );
}

/** "Verified" must not pass for "nothing was found". */
function summaryOf(report: AnyReport): string {
  const { scope, decisions, holds, findings } = report;
  const figures =
    `${counted(scope.entries.count, "entry", "entries")}, ` +
    `with ${counted(decisions.total, "decision")} and ${counted(holds.opened, "hold")} opened`;
  const period = `${scope.origin} from ${scope.from} up to ${scope.to}`;
  const worded = wordReport(report);
  const found =
    findingWords(findings) + grantWords(worded) + resultWords(worded) + lateStart(scope, "UTC");
  return `This is the whole log ${period}: ${figures}. ${found}`;
}

/**
 * Mail and editors change line ends, pad or indent lines, add a byte order mark or drop the last
 * newline. None of that is signed, so it is undone.
 */
async function smallText({ name, size, read }: Seekable): Promise<string> {
  if (size > MIB) {
    throw new Failed(
      `${name} is not a zip file, and is larger than 1 MiB, which no receipt, checkpoint or proof is.`,
      { file: name },
    );
  }
  const text = savedText(await read(0, size));
  if (text === null) {
    throw new Failed(`${name} is neither a zip file nor text in UTF-8.`, { file: name });
  }
  const lines = text.trim().split(/\r\n?|\n/);
  return `${lines.map((line) => line.trim()).join("\n")}\n`;
}

function compareStates(earlier: AnyReport, later: AnyReport, file: string, passed: Passed): void {
  if (earlier.scope.to !== later.scope.from) {
    return passed(
      `The period of ${file} does not end where this one starts, so the state at the start ` +
        "was not compared.",
    );
  }
  const textOf = (state: object): string | undefined => canonicalize({ ...ADDED_STATE, ...state });
  if (textOf(earlier.state_at_end) !== textOf(later.state_at_start)) {
    throw new Failed(
      `The state at the start is not the state at the end of ${file}, so context.jsonl ` +
        "leaves something out.",
      { file: "context.jsonl" },
    );
  }
  passed(`Its state at the start is the state at the end of ${file}.`);
}
