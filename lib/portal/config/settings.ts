import { resolve } from "node:path";
import { type Bytes, fromHex } from "@/lib/core/base/bytes";
import { OperatorError } from "@/lib/core/base/errors";
import { email, httpUrl, newPassword } from "@/lib/core/protocol/fields";
import { limits } from "@/lib/core/protocol/limits";
import { MisreadFile, plain, readSecret, type Variables } from "@/lib/core/system/variables";

export interface Settings {
  port: number;
  host: string;
  /** The origin at which people reach the portal. With none, it is localhost and the port. */
  url: string | null;
  dataDir: string;
  databaseUrl: string | null;
  /** A `fault` in the password's file stops only a portal that has no admin yet. */
  admin: { email: string; password: string } | { fault: string } | null;
  logKey: Bytes | null;
  /** The key that a rotation moves to, when keys come from settings. */
  nextLogKey: Bytes | null;
  encryptionKey: Bytes | null;
  /** How many proxies stand before the portal, each adding to X-Forwarded-For. */
  trustedProxies: number;
  gateRateLimit: number;
  /** How many holds of one gate may wait at once. */
  maxPendingHolds: number;
  /** Lets channels that use HTTP reach private and loopback addresses. */
  allowPrivateWebhooks: boolean;
  logLevel: string;
  /** With none, there is no `/metrics`. */
  metricsToken: string | null;
  maxRequests: number;
  /** How long a stopping server still serves, so that a load balancer can notice. */
  stopNoticeSeconds: number;
  /** How long requests under way then get to finish. */
  drainSeconds: number;
  /** The task gate's model, at an OpenAI-compatible endpoint. */
  model: ModelSettings | null;
  /** No variable sets this, so that no operator can weaken it. Tests pass a cheaper one. */
  passwordCost: PasswordCost;
  /** No variable sets these either. Tests pass shorter ones. */
  notifyTimes: typeof NOTIFY_TIMES;
  /** Nor this, since tokens are sent to it. Tests pass a stand-in. */
  slackApiUrl: string;
}

const NOTIFY_TIMES = {
  /** Between two readings of the log. It bounds the cost, however many commits there are. */
  followMs: 250,
  /** Between two looks at what is due. */
  sendMs: 100,
  /** A message leaves once its burst has paused this long, or has gone on for the longest time. */
  gatherMs: 1000,
  longestGatherMs: 5000,
  /** After a member was told an outcome, later ones gather this long. They ask for nothing. */
  outcomeQuietMs: 60_000,
  /** The unit of the pauses between attempts. */
  retryUnitMs: 1000,
  /** How long an admin who invites waits for the mail server. */
  invitationMs: 8000,
  /** How long an answer to Slack waits for the database. Slack gives up after 3 seconds. */
  slackAckMs: 2000,
};

/** The parameters of scrypt. */
export type PasswordCost = readonly [logN: number, r: number, p: number];

/** One of OWASP's equivalent settings, chosen for its 32 MiB: several sign-ins can run at once. */
export const PASSWORD_COST: PasswordCost = [15, 8, 3];

export interface ModelSettings {
  url: string;
  name: string;
  key: string | null;
  /** For one task, with its retries. */
  seconds: number;
  tasksAnHour: number;
}

const LOG_LEVELS = ["debug", "info", "warn", "error", "silent"];

export function readSettings(variables: Variables): Settings {
  return {
    port: wholeNumber(variables, "PORT", { min: 0, max: 65_535, otherwise: 3000 }),
    host: plain(variables, "HOLDPOINT_HOST")?.replace(/^\[(.*)\]$/, "$1") ?? "127.0.0.1",
    url: publicUrl(variables),
    dataDir: resolve(plain(variables, "HOLDPOINT_DATA_DIR") ?? ".holdpoint"),
    databaseUrl: databaseUrl(variables),
    admin: firstAdmin(variables),
    logKey: key(variables, "HOLDPOINT_LOG_KEY"),
    nextLogKey: nextLogKey(variables),
    encryptionKey: key(variables, "HOLDPOINT_ENCRYPTION_KEY"),
    trustedProxies: wholeNumber(variables, "HOLDPOINT_TRUSTED_PROXIES", {
      min: 0,
      max: 10,
      otherwise: 0,
    }),
    gateRateLimit: wholeNumber(variables, "HOLDPOINT_GATE_RATE_LIMIT", {
      min: 1,
      max: 1_000_000_000,
      otherwise: 10_000,
    }),
    maxPendingHolds: wholeNumber(variables, "HOLDPOINT_MAX_PENDING_HOLDS", {
      min: limits.batchRecords,
      max: 1_000_000_000,
      otherwise: 100_000,
    }),
    allowPrivateWebhooks: flag(variables, "HOLDPOINT_ALLOW_PRIVATE_WEBHOOKS"),
    logLevel: logLevel(variables),
    metricsToken: metricsToken(variables),
    maxRequests: wholeNumber(variables, "HOLDPOINT_MAX_REQUESTS", {
      min: 10,
      max: 1_000_000,
      otherwise: 5000,
    }),
    stopNoticeSeconds: wholeNumber(variables, "HOLDPOINT_STOP_NOTICE_SECONDS", {
      min: 0,
      max: 300,
      otherwise: 0,
    }),
    drainSeconds: wholeNumber(variables, "HOLDPOINT_DRAIN_SECONDS", {
      min: 1,
      max: 3600,
      otherwise: 10,
    }),
    model: model(variables),
    passwordCost: PASSWORD_COST,
    notifyTimes: NOTIFY_TIMES,
    slackApiUrl: "https://slack.com/api/",
  };
}

export function parseKey(text: string, source: string): Bytes {
  const bytes = fromHex(text.trim());
  if (bytes?.length !== 32) throw new OperatorError(`${source} must hold 64 hex digits.`);
  return bytes;
}

function flag(variables: Variables, name: string): boolean {
  const text = plain(variables, name) ?? "false";
  if (/^(true|false)$/i.test(text)) return text.toLowerCase() === "true";
  throw new OperatorError(`${name} must be true or false, not ${JSON.stringify(text)}.`);
}

function wholeNumber(
  variables: Variables,
  name: string,
  range: { min: number; max: number; otherwise: number },
): number {
  const text = plain(variables, name);
  if (text === null) return range.otherwise;
  if (/^\d+$/.test(text) && Number(text) >= range.min && Number(text) <= range.max) {
    return Number(text);
  }
  throw new OperatorError(
    `${name} must be a whole number from ${range.min} to ${range.max}, ` +
      `not ${JSON.stringify(text)}.`,
  );
}

function publicUrl(variables: Variables): string | null {
  const text = plain(variables, "HOLDPOINT_URL");
  if (text === null) return null;
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url.origin;
  throw new OperatorError(
    "HOLDPOINT_URL must be an http or https address with no path, " +
      "such as https://holdpoint.example.com.",
  );
}

function databaseUrl(variables: Variables): string | null {
  const text = readSecret(variables, "DATABASE_URL")?.trim();
  if (!text) return null;
  // A URL for a Unix socket has no host, which the URL parser does not allow after a user name.
  if (/^postgres(ql)?:\/\//.test(text) && URL.canParse(text.replace("@/", "@socket/"))) return text;
  throw new OperatorError(
    "DATABASE_URL must look like postgresql://user:password@host:5432/database, " +
      "with special characters percent-encoded.",
  );
}

function firstAdmin(variables: Variables): Settings["admin"] {
  const address = readSecret(variables, "HOLDPOINT_ADMIN_EMAIL");
  let password: string | null;
  try {
    password = readSecret(variables, "HOLDPOINT_ADMIN_PASSWORD");
  } catch (error) {
    if (error instanceof MisreadFile) return { fault: error.message };
    throw error;
  }
  if (address === null && password === null) return null;
  if (address === null || password === null) {
    throw new OperatorError(
      "Set both HOLDPOINT_ADMIN_EMAIL and HOLDPOINT_ADMIN_PASSWORD, or neither.",
    );
  }
  const checkedAddress = email.safeParse(address);
  if (!checkedAddress.success) {
    throw new OperatorError("HOLDPOINT_ADMIN_EMAIL must be an email address.");
  }
  const problem = newPassword.safeParse(password).error?.issues[0]?.message;
  if (!problem) return { email: checkedAddress.data, password };
  if (variables.HOLDPOINT_ADMIN_PASSWORD) {
    throw new OperatorError(`HOLDPOINT_ADMIN_PASSWORD ${problem}.`);
  }
  return { fault: `The password in HOLDPOINT_ADMIN_PASSWORD_FILE ${problem}.` };
}

function key(variables: Variables, name: string): Bytes | null {
  const text = readSecret(variables, name);
  return text === null ? null : parseKey(text, name);
}

function nextLogKey(variables: Variables): Bytes | null {
  const next = key(variables, "HOLDPOINT_NEXT_LOG_KEY");
  if (next && !key(variables, "HOLDPOINT_LOG_KEY")) {
    throw new OperatorError(
      "HOLDPOINT_NEXT_LOG_KEY needs HOLDPOINT_LOG_KEY: " +
        "keys in the data folder rotate by themselves.",
    );
  }
  return next;
}

function model(variables: Variables): ModelSettings | null {
  const url = plain(variables, "HOLDPOINT_LLM_URL");
  const name = plain(variables, "HOLDPOINT_LLM_MODEL");
  const key = readSecret(variables, "HOLDPOINT_LLM_KEY")?.trim() || null;
  if (url === null && name === null && key === null) return null;
  if (url === null || name === null) {
    throw new OperatorError(
      "To have tasks planned, set both HOLDPOINT_LLM_URL and HOLDPOINT_LLM_MODEL.",
    );
  }
  if (!httpUrl.safeParse(url).success || /[?#]/.test(url)) {
    throw new OperatorError(
      "HOLDPOINT_LLM_URL must be an http or https address with no user name, " +
        "password or query, such as http://localhost:4000/v1.",
    );
  }
  if (key !== null && !/^[!-~]+$/.test(key)) {
    throw new OperatorError("HOLDPOINT_LLM_KEY has a space, or another character that no key has.");
  }
  return {
    url: url.replace(/(\/chat\/completions)?\/*$/, ""),
    name,
    key,
    seconds: wholeNumber(variables, "HOLDPOINT_LLM_TIMEOUT_SECONDS", {
      min: 1,
      max: 300,
      otherwise: 45,
    }),
    tasksAnHour: wholeNumber(variables, "HOLDPOINT_LLM_TASKS_PER_HOUR", {
      min: 1,
      max: 100_000,
      otherwise: 600,
    }),
  };
}

function metricsToken(variables: Variables): string | null {
  const token = readSecret(variables, "HOLDPOINT_METRICS_TOKEN")?.trim() ?? null;
  if (token === null || /^[!-~]{16,256}$/.test(token)) return token;
  throw new OperatorError(
    "HOLDPOINT_METRICS_TOKEN must be 16 to 256 ASCII characters with no space, " +
      "such as `openssl rand -hex 32` prints.",
  );
}

function logLevel(variables: Variables): string {
  const level = plain(variables, "HOLDPOINT_LOG_LEVEL")?.toLowerCase() ?? "info";
  if (LOG_LEVELS.includes(level)) return level;
  throw new OperatorError(
    `HOLDPOINT_LOG_LEVEL must be one of ${LOG_LEVELS.join(", ")}, not ${JSON.stringify(level)}.`,
  );
}
