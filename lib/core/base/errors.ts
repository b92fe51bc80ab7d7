/** Every way in which the portal refuses a request, with the HTTP status that each maps to. */
export const errorStatuses = {
  invalid_json: 400,
  missing_token: 401,
  invalid_token: 401,
  rotated_token: 401,
  gate_revoked: 401,
  missing_signature: 401,
  invalid_timestamp: 401,
  stale_timestamp: 401,
  invalid_signature: 401,
  not_signed_in: 401,
  forbidden: 403,
  wrong_origin: 403,
  wrong_gate: 403,
  session_required: 403,
  wrong_password: 403,
  not_yours: 403,
  passkey_required: 403,
  invalid_passkey: 403,
  sso_required: 403,
  not_found: 404,
  method_not_allowed: 405,
  already_member: 409,
  already_set_up: 409,
  last_admin: 409,
  already_revoked: 409,
  hold_closed: 409,
  grant_refused: 409,
  already_voted: 409,
  already_exists: 409,
  in_use: 409,
  digest_mismatch: 409,
  record_altered: 409,
  nothing_to_acknowledge: 409,
  not_ready: 409,
  paused: 409,
  outdated: 409,
  no_next_key: 409,
  in_progress: 409,
  answer_gone: 409,
  link_ended: 410,
  erased: 410,
  too_large: 413,
  invalid_request: 422,
  hold_conflict: 422,
  key_reused: 422,
  details_wanted: 428,
  rate_limited: 429,
  internal: 500,
  unavailable: 503,
  log_unverified: 503,
  clock_skew: 503,
} as const;

export type ErrorCode = keyof typeof errorStatuses;

/** An expected failure. Its message is one sentence that names the cause, and is safe to show. */
export class Refusal extends Error {
  constructor(
    readonly code: ErrorCode,
    detail: string,
    readonly retryAfterSeconds?: number,
  ) {
    super(detail);
  }
}

/** Asks a client to price its call as a built-in tool, and to send it again. */
export class PriceWanted extends Refusal {
  constructor(readonly priceAs: string) {
    super(
      "details_wanted",
      `The policy says that this tool is like ${priceAs}. Send it again, priced as that.`,
    );
  }
}

export const overloadLimits = [
  "connections",
  "requests",
  "pages",
  "waits",
  "writes",
  "gate",
] as const;

/** A refusal at a limit on load. The same request may succeed a second later. */
export class Overload extends Refusal {
  constructor(
    readonly limit: (typeof overloadLimits)[number],
    code: "unavailable" | "rate_limited",
    detail: string,
  ) {
    super(code, detail, 1);
  }
}

/** A failure that the person at the terminal can mend. It prints as one sentence, with no stack. */
export class OperatorError extends Error {}

/** The `code` of a Node system error, such as `ENOENT`. */
export function systemCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string"
    ? error.code
    : undefined;
}

/**
 * A sentence to append, if the fault is a certificate from an authority that Node does not know.
 * `program` is what must be started with it.
 */
export function certificateAdvice(error: unknown, program: string): string {
  if (!/SELF_SIGNED|^UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)/.test(systemCode(error) ?? "")) return "";
  return (
    ` To trust a private certificate authority, start ${program} with NODE_EXTRA_CA_CERTS ` +
    "set to its certificate's file."
  );
}

export function messageOf(error: unknown): string {
  return error instanceof Error
    ? error.message || (systemCode(error) ?? error.name)
    : String(error);
}
