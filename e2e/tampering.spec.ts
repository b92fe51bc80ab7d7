import { join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import pg from "pg";
import { holdRecord, TestGate } from "../tests/support/callers";
import { ADMIN, ADMIN_SETTINGS, expect, signInOverHttp, test } from "./support/fixtures";
import { READY } from "./support/program";

/** As someone with the database's keys, while the portal is stopped. */
async function tamper({ DATABASE_URL, HOLDPOINT_DATA_DIR }, sql) {
  const unguarded = `ALTER TABLE log_entry DISABLE TRIGGER USER; ${sql}; ALTER TABLE log_entry ENABLE TRIGGER USER`;
  if (!DATABASE_URL) {
    const db = await PGlite.create(join(HOLDPOINT_DATA_DIR, "database"));
    return db.exec(unguarded).finally(() => db.close());
  }
  const client = new pg.Client(DATABASE_URL);
  await client.connect();
  return client.query(unguarded).finally(() => client.end());
}

test("the Attest page names an edited entry, and lets an admin acknowledge a database that was put back", async ({
  page,
  machine,
}) => {
  const settings = { ...(await machine.newInstallation()), ...ADMIN_SETTINGS };
  const server = machine.holdpoint(["serve"], settings);
  const [, url] = await server.says(READY);
  const admin = await signInOverHttp(url, ADMIN);
  const gate = new TestGate(url, (await admin.post("/api/v1/gates", { name: "Honest" })).body);
  await gate.push("/api/v1/holds", [holdRecord(), holdRecord()]);
  const earlier = (await admin.get("/api/v1/log/checkpoint")).body;
  await admin.post("/api/v1/invitations", { email: "later@example.test", role: "auditor" });
  await server.stop();
  await tamper(
    settings,
    `DELETE FROM log_entry WHERE index = 5;
     UPDATE log_head SET checkpoint = '${earlier}';
     UPDATE log_entry SET line = replace(line, 'Honest', 'Forged') WHERE index = 2`,
  );
  await machine.holdpoint(["serve"], { ...settings, PORT: new URL(url).port }).says(READY);

  await page.context().addCookies([admin.cookie]);
  await page.goto(`${url}/app/holds`);
  await expect(page.getByRole("main").getByRole("alert").first()).toContainText(
    "has 5 entries, but this server has seen 6",
  );
  await page.getByRole("link", { name: "See what to do" }).click();
  await page.getByRole("button", { name: "Acknowledge the restore" }).click();
  await page.getByLabel("What happened").fill("Restored last night's backup");
  await page.getByRole("button", { name: "Acknowledge and end" }).click();
  await expect(page.getByText("acknowledged that the database was restored")).toBeVisible();
  await expect(page.getByText("Nothing can be recorded")).toHaveCount(0);
  expect(await gate.feed()).toMatchObject([{ decision: "expired" }, { decision: "expired" }]);

  await page.getByRole("button", { name: "Check the whole chain" }).click();
  await expect(page.getByRole("main").getByRole("alert")).toContainText("Entry 2 was changed");
  await page.getByRole("button", { name: "Export", exact: true }).click();
  await expect(page.getByText(/Nothing was signed.*Entry 2 was changed/)).toBeVisible({
    timeout: 30_000,
  });
  await page.getByRole("link", { name: "See entry 2" }).click();
  await page.getByRole("button", { name: "Receipt for entry 2" }).first().click();
  await expect(page.getByText("Entry 2 does not match the signed head")).toBeVisible();

  await page.goto(`${url}/app/holds`);
  const warning = page.getByRole("alert").filter({ hasText: "The log failed its last check" });
  await warning.getByRole("link", { name: "See what it found" }).click();
  await expect(page.getByRole("main").getByRole("alert").first()).toContainText("Entry 2 was");
  await expect(warning).toHaveCount(0);
});

test("an open Attest page takes back its verdict once an export finds damage, and says how to recover", async ({
  page,
  machine,
}) => {
  const settings = { ...(await machine.newInstallation()), ...ADMIN_SETTINGS };
  test.skip(!settings.DATABASE_URL, "Only its server can open the embedded database.");
  const [, url] = await machine.holdpoint(["serve"], settings).says(READY);
  const admin = await signInOverHttp(url, ADMIN);
  await admin.post("/api/v1/gates", { name: "Honest" });
  const rename = (from, to) =>
    tamper(settings, `UPDATE log_entry SET line = replace(line, '${from}', '${to}')`);
  await page.context().addCookies([admin.cookie]);
  await page.goto(`${url}/app/attest`);
  await expect(page.getByText("Intact.")).toBeVisible();

  await rename("Honest", "Forged");
  await page.getByRole("button", { name: "Export", exact: true }).click();
  const failure = page.getByRole("alert").filter({ hasText: "The last check failed" });
  await expect(failure).toContainText(/Entry 2 was changed.*No export is signed.*put back/);
  await expect(page.getByText("Intact.")).toHaveCount(0);

  await rename("Forged", "Honest");
  await page.getByRole("button", { name: "Check the whole chain" }).click();
  await expect(page.getByText("Intact.")).toBeVisible();
  await expect(failure).toHaveCount(0);
});
