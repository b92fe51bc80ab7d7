import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { ADMIN, ADMIN_SETTINGS, decide, expect, signInOverHttp, test } from "./support/fixtures";
import { READY } from "./support/program";

const MARKUP = '<script>document.title="ran"</script><img src=x>';

async function exportOnPage(page) {
  const requested = page.waitForResponse(
    (response) =>
      response.url().endsWith("/attestations") && response.request().method() === "POST",
  );
  await page.getByRole("button", { name: "Export", exact: true }).click();
  const item = await (await requested).json();
  const row = page
    .getByRole("listitem")
    .filter({ has: page.locator(`a[href="/app/attest/${item.id}"]`) });
  await expect(row).toBeVisible({ timeout: 60_000 });
  return { item, row };
}

async function download(page, link) {
  const [file] = await Promise.all([page.waitForEvent("download"), link.click()]);
  return file.path();
}

test("an auditor exports a period on the page, and its bundle has the listed SHA-256 and verifies", async ({
  page,
  admin,
  hold,
  addMember,
  machine,
}) => {
  await page.context().addCookies([(await addMember("auditor")).cookie]);
  await page.goto("/app/attest");
  const approved = page
    .locator("form div:has(> dt)", { hasText: "Approved by a person" })
    .locator("dd");
  await expect(approved).toHaveText(/^\d+$/);
  const before = Number(await approved.textContent());
  await decide(admin, await hold("rm -rf /srv/old"), "approve");
  await expect(approved).toHaveText(String(before + 1), { timeout: 15_000 });
  const { row } = await exportOnPage(page);
  await expect(
    page.getByRole("button", { name: /Rotate the key|Export every month|Declare a restore/ }),
  ).toHaveCount(0);
  const bundle = await download(page, row.getByRole("link", { name: "Bundle" }));
  await expect(row).toContainText(createHash("sha256").update(readFileSync(bundle)).digest("hex"));
  const key = (await admin.get("/api/v1/log/key")).body;
  expect(await machine.holdpoint(["verify", bundle, "--key", key]).ended).toMatchObject({
    code: 0,
  });
});

test("days are whole days in the chosen zone, across a change of daylight saving", async ({
  page,
}) => {
  await page.goto("/app/attest");
  await page.getByLabel("Time zone").selectOption("Europe/Berlin");
  await page.getByLabel("First day").fill("2025-03-01");
  await page.getByLabel("Last day").fill("2025-02-28");
  await expect(page.getByRole("button", { name: "Export", exact: true })).toBeDisabled();
  await page.getByLabel("Last day").fill("2025-03-31");
  const { item } = await exportOnPage(page);
  expect(item).toMatchObject({
    from: "2025-02-28T23:00:00.000000Z",
    to: "2025-03-31T22:00:00.000000Z",
    time_zone: "Europe/Berlin",
  });
});

test("an admin rotates the key, and responds to that finding; markup stays text in the report", async ({
  page,
  machine,
}) => {
  const [, url] = await machine
    .holdpoint(["serve"], { ...(await machine.newInstallation()), ...ADMIN_SETTINGS })
    .says(READY);
  const admin = await signInOverHttp(url, ADMIN);
  const oldKey = (await admin.get("/api/v1/log/key")).body;
  await admin.post("/api/v1/gates", { name: MARKUP });
  await page.context().addCookies([admin.cookie]);
  await page.goto(`${url}/app/attest`);
  await page.getByRole("button", { name: "Rotate the key" }).click();
  await page.getByLabel("Why").fill(MARKUP);
  await page.getByRole("button", { name: "Sign with a new key" }).click();
  await expect(page.getByRole("listitem").filter({ hasText: "Retired" })).toContainText(oldKey);

  await page.getByRole("button", { name: "Export every month" }).click();
  await page.getByRole("dialog").getByLabel("Time zone").selectOption("Asia/Tokyo");
  await page.getByRole("button", { name: "Schedule" }).click();
  await expect(page.getByText("once it has ended in Asia/Tokyo")).toBeVisible();

  const { row } = await exportOnPage(page);
  await row.getByRole("link", { name: "Read the report" }).click();
  await expect(page.getByText(`Their reason: ${MARKUP}`)).toBeVisible();
  await expect(page.getByRole("cell", { name: MARKUP }).first()).toBeVisible();
  await page.getByRole("button", { name: "Log a response" }).click();
  await page.getByLabel("Response").fill(`Planned ${MARKUP}`);
  await page.getByRole("button", { name: "Log it" }).click();
  await expect(page.getByRole("blockquote")).toContainText(`Planned ${MARKUP}`);
  await expect(page.getByRole("main").locator("img, script")).toHaveCount(0);

  const bundle = await download(page, page.getByRole("link", { name: "Bundle" }));
  const verifyWith = async (key) =>
    (await machine.holdpoint(["verify", bundle, "--key", key]).ended).code;
  expect([
    await verifyWith(oldKey),
    await verifyWith((await admin.get("/api/v1/log/key")).body),
  ]).toEqual([1, 0]);
});
