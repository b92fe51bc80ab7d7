// A plain `npm test` leaves these files out. Naming their stage runs them, as .ci/run does.

/** These start many databases or processes, or write thousands of entries. */
const DATABASE_TESTS = [
  "agent-connecting",
  "agent-coverage",
  "agent-frameworks",
  "agent-update",
  "backup-encryption",
  "backup-restore",
  "budget-sums",
  "client-results",
  "commands-at-rest",
  "connect-codes",
  "database-outage",
  "embedded-durability",
  "erasing",
  "export-after-check",
  "export-building",
  "export-context",
  "framework-approvals",
  "grant-endings",
  "grant-hook",
  "hook-results",
  "insights",
  "key-rotation",
  "log-stream",
  "mcp-proxy",
  "orphaned-hook",
  "outage",
  "outgoing-proxy",
  "pgbouncer",
  "plain-http",
  "postgres-tls",
  "python-client",
  "release-installation",
  "search-index",
  "slack-app",
  "start-up",
  "worker-threads",
];

/** These start servers of their own, run the command line, or tour many pages. */
const BROWSER_TESTS = [
  "attesting",
  "backup",
  "command-line",
  "connect-code",
  "first-run",
  "governing",
  "granting",
  "insights",
  "log-stream",
  "manual",
  "mcp",
  "nginx",
  "notifying",
  "pages",
  "people",
  "phone-walk",
  "reset-password",
  "single-sign-on",
  "stopping",
  "tampering",
  "tasks",
  "verifying",
];

export const SLOW_FILES = [
  ...DATABASE_TESTS.map((name) => `tests/${name}.test.ts`),
  ...BROWSER_TESTS.map((name) => `e2e/${name}.spec.ts`),
];

/** scripts/test.mjs sets the variable. */
export const IS_SHORT_RUN = process.env.HOLDPOINT_TEST_SHORT === "true";

/** The files that this run leaves out. */
export const LEFT_OUT = IS_SHORT_RUN ? SLOW_FILES : [];
