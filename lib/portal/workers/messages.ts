// A message between threads is a structured clone, which forgets every object's class. This keeps
// the classes that our code tells apart.
import { UnsoundHistory } from "@/lib/audit/report/version";
import { Failed } from "@/lib/audit/verify/verdict";
import { OperatorError, Refusal } from "@/lib/core/base/errors";
import { ExactNumber } from "@/lib/core/protocol/exact-json";
import { HistoryBreak, UnacknowledgedRestore } from "@/lib/portal/log/verify-head";

/** A class comes before any that it extends. */
const ERRORS = [
  UnacknowledgedRestore,
  HistoryBreak,
  Refusal,
  Failed,
  UnsoundHistory,
  OperatorError,
  Error,
];

export interface PackedError {
  kind: number;
  fields: object;
}

/** A clone keeps shared references, so `numbers` still points into `value` when it arrives. */
export interface Packed {
  value: unknown;
  numbers: ExactNumber[];
}

export function pack(value: unknown): Packed {
  const numbers: ExactNumber[] = [];
  const seen = new Set<object>();
  const visit = (part: unknown): void => {
    if (typeof part !== "object" || part === null || ArrayBuffer.isView(part)) return;
    if (seen.has(part)) return;
    seen.add(part);
    if (part instanceof ExactNumber) numbers.push(part);
    else Object.values(part).forEach(visit);
  };
  visit(value);
  return { value, numbers };
}

export function unpack({ value, numbers }: Packed): unknown {
  for (const number of numbers) Object.setPrototypeOf(number, ExactNumber.prototype);
  return value;
}

export function packError(thrown: unknown): PackedError {
  const error = thrown instanceof Error ? thrown : new Error(String(thrown));
  const { name, message, stack } = error;
  // Prisma reads the cause of its driver's errors, which is plain data.
  const fields = Object.entries(error).filter(
    ([key, field]) => Object(field) !== field || (key === "cause" && name === "DriverAdapterError"),
  );
  return {
    kind: ERRORS.findIndex((kind) => error instanceof kind),
    fields: { ...Object.fromEntries(fields), name, message, stack },
  };
}

export function unpackError({ kind, fields }: PackedError): Error {
  const error = Object.assign(new Error(), fields);
  return Object.setPrototypeOf(error, (ERRORS[kind] ?? Error).prototype) as Error;
}
