// `context.files`: what an approval binds, and what a reviewer is shown of it. It is loaded only for
// a call that has files, since it brings node:crypto.
import { createHash, createHmac, randomBytes } from "node:crypto";
import { plainText } from "@/lib/core/base/plain-text";
import { guardPath } from "@/lib/core/pricing/paths/gate-paths";
import { holdsSecrets } from "@/lib/core/pricing/paths/path-kinds";
import type { Place } from "@/lib/core/pricing/price";
import { FILE_LIMITS } from "@/lib/core/pricing/shell/limits";
import { limits } from "@/lib/core/protocol/limits";
import type { ReportedFile } from "@/lib/core/protocol/reported-files";
import type { PricedCall } from "./priced-call";
import type { ReadFile } from "./file-reader";
import { jsonOf } from "./json";
import type { Surroundings } from "./surroundings";
import type { Envelope } from "./wire";

/** Further files share one entry. */
const MOST_ENTRIES = 100;
const MOST_TEXT_BYTES = 512 * 1024;
/** Left in the envelope for the hashes and for the other details. */
const SPARE_BYTES = 128 * 1024;
const SECRET_DATA_NAME = /(secret|credential|password|token|vault)[^/]*\.(ya?ml|json)$/i;
const SECRET_CONTENT = /\bkind["']?: *["']?Secret\b|-----BEGIN [A-Z ]{0,20}PRIVATE KEY/;

/**
 * The plain hash of a short password file would let a reader test guesses. This key is never sent,
 * so such a file's hash says only whether this process has seen it change.
 */
const KEY = randomBytes(32);

/** For the first request. It has the texts that pricing read only if one of them raised the price. */
export function firstReport(priced: PricedCall, envelope: Envelope): ReportedFile[] {
  const isRaised = priced.price.effects.some(
    ({ file, reversibility, holdReason }) =>
      file && (reversibility === "irreversible" || holdReason !== null),
  );
  return report(priced, envelope, ({ isPriced }) => isRaised && isPriced);
}

/** For a hold, with every text that may be shown. */
export function fullReport(priced: PricedCall, envelope: Envelope): ReportedFile[] {
  return report(priced, envelope, () => true);
}

/** The path of a file that has changed, appeared or gone between two readings, or null. */
export function changedFile(before: Surroundings, after: Surroundings): string | null {
  const stateIn = ({ reader, place }: Surroundings, path: string): string | undefined => {
    const file = reader.files.get(path);
    return file && `${hashOf(file, place)} ${file.realPath}`;
  };
  const paths = [...before.reader.files.keys(), ...after.reader.files.keys()];
  return paths.find((path) => stateIn(before, path) !== stateIn(after, path)) ?? null;
}

function report(
  { price, isKeyed, surroundings: { reader, place } }: PricedCall,
  envelope: Envelope,
  wantsText: (file: ReadFile) => boolean,
): ReportedFile[] {
  const found = price.effects[0]?.file;
  const rank = ({ path, isPriced }: ReadFile): number =>
    Number(path === found?.path) + Number(isPriced);
  const files = [...reader.files.values()].toSorted((one, other) => rank(other) - rank(one));
  const others = jsonOf({ ...envelope, context: { ...envelope.context, files: [] } });
  let room = Math.min(
    MOST_TEXT_BYTES,
    limits.envelopeBytes - SPARE_BYTES - Buffer.byteLength(others),
  );
  const reportedHash = (file: ReadFile): string =>
    isKeyed && isCredential(file, place) ? hashOfStats(file) : hashOf(file, place);
  const entries = files.slice(0, MOST_ENTRIES).map((file) => {
    const entry: ReportedFile = { path: file.path, sha256: reportedHash(file) };
    if (file.realPath !== file.path) entry.real_path = file.realPath;
    if (!file.bytes || file.bytes.includes(0)) return { ...entry, omitted: "unreadable" as const };
    if (isCredential(file, place)) return { ...entry, omitted: "credential" as const };
    if (!wantsText(file)) return entry;
    const text = plainText(file.bytes.subarray(0, FILE_LIMITS.fileBytes).toString());
    const size = Buffer.byteLength(jsonOf(text));
    if (size > room) return { ...entry, omitted: "cut" as const };
    room -= size;
    if (file.stats.size > FILE_LIMITS.fileBytes) entry.omitted = "cut";
    if (file.path === found?.path && found.span) entry.priced_span = found.span;
    return { ...entry, text };
  });
  const rest = files
    .slice(MOST_ENTRIES)
    .map((file) => [file.path, file.realPath, reportedHash(file)]);
  if (rest.length === 0) return entries;
  const sha256 = createHash("sha256").update(jsonOf(rest)).digest("hex");
  return [...entries, { path: `(${rest.length} more)`, sha256, omitted: "cut" }];
}

function hashOf(file: ReadFile, place: Place): string {
  const { bytes, stats } = file;
  const hash = isCredential(file, place) ? createHmac("sha256", KEY) : createHash("sha256");
  if (bytes) hash.update(bytes);
  if (bytes?.length !== stats.size) hash.update(statsText(file));
  return hash.digest("hex");
}

/** Says nothing of the content, and is the same in every process until the file is touched. */
function hashOfStats(file: ReadFile): string {
  return createHash("sha256").update(statsText(file)).digest("hex");
}

function statsText({ stats }: ReadFile): string {
  return jsonOf([stats.size, stats.ino, stats.mtimeMs, stats.ctimeMs].map(String));
}

/** A file with a second hard link may be any other file. */
function isCredential({ path, realPath, stats, bytes, isShown }: ReadFile, place: Place): boolean {
  const context = { place, folders: [place.cwd], isRemote: false };
  const isSecretName = (one: string): boolean =>
    holdsSecrets(one) || SECRET_DATA_NAME.test(one) || guardPath(one, "read", context).length > 0;
  return (
    !isShown ||
    stats.nlink > 1 ||
    [path, realPath].some(isSecretName) ||
    SECRET_CONTENT.test(bytes?.toString("latin1", 0, FILE_LIMITS.fileBytes) ?? "")
  );
}
