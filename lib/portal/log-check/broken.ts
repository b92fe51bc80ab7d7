import { Refusal } from "@/lib/core/base/errors";

/** What a check of the log found. `index` is the first entry that is wrong, if one can be named. */
export class Broken extends Error {
  constructor(
    readonly index: number | null,
    detail: string,
  ) {
    super(detail);
  }
}

/** The search index differed, and has been dropped. No export reads it. */
export class StaleIndex extends Broken {}

/** Any error that says nothing of the log's soundness is thrown again. */
export function asBroken(error: unknown): Broken {
  if (error instanceof Broken) return error;
  if (error instanceof Refusal && error.code === "log_unverified") {
    return new Broken(null, error.message);
  }
  throw error;
}
