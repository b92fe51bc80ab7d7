// What the clients sent and were told. The checks hold it against the log.

export const CHECKS = {
  stored: "all that was acknowledged is there once",
  outcomes: "each hold has one outcome, the one acknowledged",
  feed: "each poller saw each outcome, once and in order",
  spending: "no approval was spent twice or late, and no budget overdrawn",
  keys: "each key had one hold, and was allowed at most once",
  grants: "no grant was overused, used after its end, or used for a worse action",
  results: "each result was logged once, however often it was sent",
  log: "one log, with no gap or fork, that verifies offline",
  answers: "no fault was answered with 401, or otherwise wrongly",
  recovery: "both servers worked again after each fault",
  coverage: "every kind of fault and of work happened",
};

/**
 * SQLSTATE classes for bad data, a broken constraint and bad SQL. No fault causes them, but they
 * are answered 503 and retried like one.
 */
const BUG_STATE = "(?:22|23|42)[0-9A-Z]{3}";
const LOGGED_BUG = new RegExp(
  `"name":"(Type|Range|Reference|Syntax)Error"|"code":"(${BUG_STATE}|P2002)"|Code: .${BUG_STATE}`,
);
const REFUSED_BUG = new RegExp(`\\0C(${BUG_STATE})\\0M([^\\0]*)`);

export class Ledger {
  batches = [];
  holds = [];
  decisions = [];
  keyed = [];
  grants = [];
  results = [];
  votes = [];
  withdrawals = [];
  pollers = [];
  checkpoints = new Set();
  logged = new Map();
  /**
   * Spans of true time in which no clock of the installation was right, so that it could not know
   * that a deadline had passed.
   */
  blindSpans = [];
  counts = { faults: new Map(), work: new Map(), answers: new Map() };
  failures = new Map(Object.keys(CHECKS).map((check) => [check, []]));

  count(group, name, amount = 1) {
    this.counts[group].set(name, (this.counts[group].get(name) ?? 0) + amount);
  }

  fail(check, detail) {
    this.failures.get(check).push(detail);
  }

  /** Keeps one of the servers' log lines for each error, to explain a failure. */
  noteLogged(line) {
    const error = /"error":\{(.*?)"stack"/.exec(line)?.[1];
    if (error) this.logged.set(error.replace(/\d{4,}/g, ""), line);
    // The engine answers 500 to a fault and to a bug alike.
    if (LOGGED_BUG.test(error)) this.fail("answers", `A server logged a bug: ${line}`);
  }

  /**
   * Takes what Postgres sends to a server, since Prisma drops the SQLSTATE of some errors before
   * they are logged.
   */
  noteDatabaseReply(chunk) {
    const [, state, message] =
      (chunk.includes("VERROR\0") && REFUSED_BUG.exec(chunk.toString("latin1"))) || [];
    if (state) {
      this.fail(
        "answers",
        `Postgres refused a server's statement with SQLSTATE ${state}: ${message}`,
      );
    }
  }

  /**
   * Whether a request was sent after the deadline, by the true time, and the installation could
   * have known.
   */
  wasLate({ sentAt, answeredAt }, deadline) {
    return (
      sentAt > Date.parse(deadline) &&
      !this.blindSpans.some(({ from, to }) => sentAt <= to && answeredAt >= from)
    );
  }
}
