import { basename } from "node:path";
import type { Seekable } from "@/lib/audit/verify/open-zip";
import { NO_PASS, type Verdict } from "@/lib/audit/verify/verdict";
import { verdictOf, verify } from "@/lib/audit/verify/verify";
import { print, printJson } from "../terminal";
import { fileAt, inputAt, keyTexts } from "./read-input";

interface Options {
  key?: string[];
  after?: string;
  proof?: string;
  report?: boolean;
  json?: boolean;
}

const EXIT_CODES = { verified: 0, failed: 1, unchecked: 2 };
const HEADINGS = { verified: "VERIFIED", failed: "FAILED", unchecked: "COULD NOT CHECK" };

export async function verifyCommand(path: string, options: Options): Promise<void> {
  const verdict = await check(path, options).catch(verdictOf);
  if (options.json) printJson({ ...verdict });
  else printVerdict(verdict);
  process.exitCode = EXIT_CODES[verdict.status];
}

async function check(path: string, { key = [], after, proof, report }: Options): Promise<Verdict> {
  const keys = await keyTexts(key);
  return verify({
    keys,
    withReport: report,
    input: await opened(path, inputAt),
    after: after === undefined ? undefined : await opened(after, inputAt),
    proof: proof === undefined ? undefined : await opened(proof, fileAt),
  });
}

/**
 * A path that cannot be opened says so when it is read, so that the other files are still checked.
 */
function opened<Found>(
  path: string,
  open: (path: string) => Promise<Found>,
): Promise<Found | Seekable> {
  return open(path).catch((error: unknown) => ({
    name: basename(path),
    size: 0,
    read: () => Promise.reject(error),
  }));
}

function printVerdict({ status, detail, checked, not_proved, report }: Verdict): void {
  print(`${HEADINGS[status]}: ${detail}`);
  if (status === "unchecked") print(NO_PASS);
  for (const [heading, items] of Object.entries({
    [status === "verified" ? "Checked:" : "Before that, these checks passed:"]: checked,
    // The report ends with its own list.
    "This does not prove:": not_proved.filter((limit) => !report?.includes(`- ${limit}`)),
  })) {
    if (items.length > 0) {
      for (const line of ["", heading, ...items.map((item) => `- ${item}`)]) print(line);
    }
  }
  if (report) {
    for (const line of ["", ...report]) print(line);
  }
}
