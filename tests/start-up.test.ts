import { once } from "node:events";
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { OperatorError } from "@/lib/core/base/errors";
import { audit } from "./support/auditor";
import { holdRecord } from "./support/callers";
import { tamper } from "./support/database-owner";
import {
  newInstallation,
  newPostgresDatabase,
  onPostgres,
  postgresUrl,
  scratchFolder,
} from "./support/installation";
import { ADMIN, startPortal } from "./support/portal";

const KEYS = [
  ["log.key", "HOLDPOINT_LOG_KEY"],
  ["encryption.key", "HOLDPOINT_ENCRYPTION_KEY"],
];
const OTHER_KEY = "12".repeat(32);

let variables, hold, verifierKey;
const inFolder = (name) => join(variables.HOLDPOINT_DATA_DIR, name);

beforeAll(async () => {
  const t = await startPortal();
  variables = t.variables;
  hold = await t.openHold(await t.addGate(), holdRecord());
  verifierKey = (await t.admin.get("/api/v1/log/key")).body;
  await t.close();
});

async function start(options) {
  const t = await startPortal({ variables, ...options });
  onTestFinished(t.close);
  return t;
}

async function complaintAtStart(options) {
  const error = await start(options).then(
    () => "It started.",
    (thrown) => thrown,
  );
  expect(error).toBeInstanceOf(OperatorError);
  expect(error.message).toMatch(/^(?!.*\. )[^\n]+\.$/);
  return error.message;
}

function setAside(path) {
  renameSync(path, `${path}.aside`);
  onTestFinished(() => renameSync(`${path}.aside`, path));
}

test("a restart keeps the key, the log, the pending holds and the first admin, whatever the settings now say", async () => {
  const t = await start({ settings: { HOLDPOINT_ADMIN_EMAIL: "other@example.test" } });
  expect((await t.admin.get("/api/v1/log/key")).body).toBe(verifierKey);
  expect((await t.admin.get("/api/v1/inbox?status=pending")).body.items).toEqual([hold]);
  expect((await audit(t.admin)).filter(({ type }) => type === "member.joined")).toMatchObject([
    { data: { member: { email: ADMIN.email }, role: "admin", via: "settings" } },
  ]);
  expect(await t.anyone.get("/healthz")).toMatchObject({ status: 200, body: { status: "ok" } });
  expect(await t.anyone.get("/readyz")).toMatchObject({ status: 200, body: { status: "ok" } });
});

test.skipIf(process.platform === "win32")(
  "keys and the note of the head are for their owner's eyes only",
  () => {
    const files = readdirSync(inFolder("."))
      .filter((name) => name !== "database")
      .sort();
    expect(files).toEqual(["encryption.key", expect.stringMatching(/^head-.*\.json$/), "log.key"]);
    expect(files.map((name) => statSync(inFolder(name)).mode & 0o777)).toEqual([
      0o600, 0o600, 0o600,
    ]);
  },
);

test.skipIf(postgresUrl)("so are the embedded database's files", () => {
  const names = readdirSync(inFolder("database"), { recursive: true });
  expect(names).toContain("postgresql.conf");
  const isShared = (name) => {
    const stats = statSync(inFolder(join("database", name)));
    return stats.isFile() && (stats.mode & 0o077) !== 0;
  };
  expect(names.filter(isShared)).toEqual([]);
});

test.each(KEYS)("a missing %s stops the start, and is not made anew", async (file, setting) => {
  setAside(inFolder(file));
  expect(await complaintAtStart()).toMatch(new RegExp(`${file} is missing.*${setting}`));
  expect(existsSync(inFolder(file))).toBe(false);
});

test.each(KEYS)("a key other than the one in %s stops the start", async (_, setting) => {
  const complaint = await complaintAtStart({ settings: { [setting]: OTHER_KEY } });
  expect(complaint).toContain(`The key in ${setting} is not the one`);
  expect(complaint).not.toContain(OTHER_KEY);
});

test("keys can move from their files into settings", async () => {
  const settings = Object.fromEntries(
    KEYS.map(([file, setting]) => [setting, readFileSync(inFolder(file), "utf8")]),
  );
  for (const [file] of KEYS) setAside(inFolder(file));
  const t = await start({ settings });
  expect((await t.admin.get("/api/v1/log/key")).body).toBe(verifierKey);
  expect(KEYS.filter(([file]) => existsSync(inFolder(file)))).toEqual([]);
});

test("a damaged note of the head stops the start, since a restore could hide behind it", async () => {
  const path = inFolder(readdirSync(inFolder(".")).find((name) => name.startsWith("head-")));
  const note = readFileSync(path, "utf8");
  setAside(path);
  writeFileSync(path, note.replace(/\\n\d+\\n/, "\\n1\\n"));
  expect(await complaintAtStart()).toContain(
    `${path}, this server's note of the log's head, is damaged`,
  );
  writeFileSync(path, note.replace('"v":1', '"v":2'));
  expect(await complaintAtStart()).toContain(`${path} was written by a newer Holdpoint`);
});

test("an embedded database of another Postgres version is refused, and left as it is", async () => {
  const folder = scratchFolder();
  mkdirSync(join(folder, "database"));
  writeFileSync(join(folder, "database/PG_VERSION"), "99\n");
  expect(await complaintAtStart({ variables: { HOLDPOINT_DATA_DIR: folder } })).toContain(
    "is of Postgres 99",
  );
  expect(readdirSync(join(folder, "database"))).toEqual(["PG_VERSION"]);
});

test("a data folder that has served a log begins no new embedded one, in case DATABASE_URL was forgotten", async () => {
  const folder = scratchFolder();
  for (const name of readdirSync(inFolder(".")).filter((one) => /\.(key|json)$/.test(one))) {
    copyFileSync(inFolder(name), join(folder, name));
  }
  expect(await complaintAtStart({ variables: { HOLDPOINT_DATA_DIR: folder } })).toContain(
    "holds no embedded database: set DATABASE_URL",
  );
  expect(existsSync(join(folder, "database"))).toBe(false);
});

test("a damaged head does not stop the start, so that the pages can say what is wrong", async () => {
  const first = await start({ variables: await newInstallation() });
  await tamper(first, "UPDATE log_head SET checkpoint = 'damaged'");
  await first.close();
  const t = await start({ variables: first.variables });
  expect((await t.admin.get("/api/v1/status")).body.problem).toMatchObject({
    code: "log_unverified",
    detail: expect.stringContaining("signature"),
  });
  expect((await t.admin.get("/api/v1/log")).body.head).toBeNull();
});

test("a busy port is named before anything is written", async () => {
  const squatter = createServer().listen(0, "127.0.0.1");
  await once(squatter, "listening");
  onTestFinished(() => void squatter.close());
  const { port } = squatter.address();
  const folder = join(scratchFolder(), "new");
  expect(
    await complaintAtStart({ settings: { PORT: String(port), HOLDPOINT_DATA_DIR: folder } }),
  ).toContain(`Port ${port} is already in use`);
  expect(existsSync(folder)).toBe(false);
});

test("a data folder that cannot be made is named", async () => {
  const folder = inFolder("log.key/below");
  expect(await complaintAtStart({ settings: { HOLDPOINT_DATA_DIR: folder } })).toContain(
    `The data folder ${folder} cannot be written to`,
  );
});

test("a data folder that is a file is called one", async () => {
  expect(
    await complaintAtStart({ settings: { HOLDPOINT_DATA_DIR: inFolder("log.key") } }),
  ).toContain("it is a file, not a folder");
});

test("a Postgres that does not answer is named by host and port, with a next step and no password", async () => {
  const mute = createServer((socket) => socket.resetAndDestroy()).listen(0, "127.0.0.1");
  await once(mute, "listening");
  onTestFinished(() => void mute.close());
  const { port } = mute.address();
  const complaint = await complaintAtStart({
    settings: { DATABASE_URL: `postgresql://me:hunter2@127.0.0.1:${port}/db` },
  });
  expect(complaint).toMatch(
    new RegExp(`host 127.0.0.1, port ${port}.*check that Postgres is running`),
  );
  expect(complaint).not.toContain("hunter2");
});

test.skipIf(!postgresUrl)(
  "Postgres is told to end the transaction of a server that froze",
  async () => {
    const { portal } = await start();
    const limits = await portal.log.commit(
      ({ db }) =>
        db.$queryRaw`SELECT current_setting('idle_in_transaction_session_timeout') AS idle,
          current_setting('statement_timeout') AS statement`,
    );
    expect(limits).toEqual([{ idle: "1min", statement: "1min" }]);
  },
);

test.skipIf(postgresUrl)(
  "a second server is kept out of an embedded database's folder, and the first goes on",
  async () => {
    const t = await start();
    expect(await complaintAtStart()).toContain("is in use by another Holdpoint");
    expect((await t.admin.post("/api/v1/gates", { name: "still here" })).status).toBe(201);
  },
);

test.each([
  [
    "a newer version",
    "UPDATE _prisma_migrations SET migration_name = '29990101000000_future'",
    "29990101000000_future, so it belongs to a newer Holdpoint",
  ],
  [
    "a migration that has since changed",
    "UPDATE _prisma_migrations SET checksum = 'other'",
    "differs from the one that this database was built with",
  ],
])("a database built by %s stops the start", async (_, statement, words) => {
  const t = await start({ variables: await newInstallation() });
  await tamper(t, statement);
  await t.close();
  expect(await complaintAtStart({ variables: t.variables })).toContain(words);
});

test.skipIf(!postgresUrl)(
  "a migration that fails leaves another program's database as it was",
  async () => {
    const other = await newInstallation();
    await onPostgres("CREATE TABLE hold (id int)", other.DATABASE_URL);
    expect(await complaintAtStart({ variables: other })).toContain("already exists");
    expect(
      (
        await onPostgres(
          "SELECT tablename FROM pg_tables WHERE schemaname = 'public'",
          other.DATABASE_URL,
        )
      ).rows,
    ).toEqual([{ tablename: "hold" }]);
  },
);

test.skipIf(!postgresUrl)(
  "a database that cannot hold Unicode, or does not exist, is named without its password",
  async () => {
    const ascii = await newPostgresDatabase("TEMPLATE template0 ENCODING 'SQL_ASCII' LOCALE 'C'");
    expect(await complaintAtStart({ settings: { DATABASE_URL: ascii } })).toContain("UTF8");
    const missing = Object.assign(new URL(postgresUrl), { pathname: "/holdpoint_missing" });
    missing.password ||= "hunter2";
    const complaint = await complaintAtStart({ settings: { DATABASE_URL: missing.href } });
    expect(complaint).toMatch(/DATABASE_URL.*holdpoint_missing/);
    expect(complaint).not.toContain(`:${missing.password}`);
  },
);
