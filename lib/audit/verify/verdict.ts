export interface Where {
  file?: string;
  entry?: number;
}

/** What was given is not what the log's key signed, or does not hold together. */
export class Failed extends Error {
  constructor(
    detail: string,
    readonly where: Where = {},
  ) {
    super(detail);
  }
}

/** Nothing is known either way, because something needed for the check is lacking. */
export class CannotCheck extends Error {}

/** Something signed is unknown to this release, which is no sign of damage. */
export class NeedsNewerVerifier extends CannotCheck {
  constructor(subject: string) {
    super(`${subject}, which this verifier does not know. Use a newer verifier.`);
  }
}

/** Shown with every "unchecked", which a forger can bring about by withholding something. */
export const NO_PASS = "This is not a pass. Do not rely on the file until it verifies.";

export interface Verdict {
  status: "verified" | "failed" | "unchecked";
  /** One sentence: what was verified, or why not. */
  detail: string;
  file: string | null;
  entry: number | null;
  /** Each check that passed, in order. */
  checked: string[];
  not_proved: string[];
  /** If it was asked for: a verified bundle's report, as lines in this verifier's own words. */
  report?: string[];
}

/** Notes a check that has passed. */
export type Passed = (sentence: string) => void;
