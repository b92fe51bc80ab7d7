import { envelope, risky } from "../tests/support/envelopes";
import { barOf, detailOf, expect, rowsOf, test } from "./support/fixtures";

const ask = async (gate, sent) => (await gate.post("/v1/decide", sent)).body;

test("a hold that was marked needless is counted, and its tool opens as a draft with its replay", async ({
  page,
  admin,
  gate,
}) => {
  const { version } = (await admin.get("/api/v1/policy")).body;
  const tool = `ops/"tidy" ${gate.id}`;
  await ask(gate, risky({ ability: tool }));
  await ask(gate, risky({ ability: tool }));
  await page.goto(`/app/holds?gate=${gate.id}`);
  await rowsOf(page).first().click();
  await barOf(page).getByRole("button", { name: "Approve", exact: true }).click();
  await page.getByLabel("Reason for approving").fill("Only the build");
  await barOf(page)
    .getByRole("button", { name: /^Approve deletion/ })
    .click();
  await page.getByRole("button", { name: "Mark needless" }).click();
  await expect(page.getByRole("button", { name: "Unmark" })).toBeVisible();
  await detailOf(page).getByRole("button", { name: "Mark as needless" }).click();
  await expect(detailOf(page)).toContainText(`Marked as needless by ${admin.email}`);
  await detailOf(page).getByRole("button", { name: "Take my mark back" }).click();
  await expect(detailOf(page)).toContainText("took back their mark");

  await page.goto(`/app/insights?gate=${gate.id}`);
  await page.getByLabel("Period").selectOption("7");
  await expect(page).toHaveURL(/days=7/);
  const chart = page.getByRole("slider", { name: "What became of the holds" });
  await expect(chart).toHaveAttribute("aria-valuemax", "7");
  await expect(chart).toHaveAttribute("aria-valuetext", /Decided: 1/);
  await chart.press("Home");
  await expect(chart).toHaveAttribute("aria-valuetext", /Decided: 0/);
  const row = page.getByRole("listitem").filter({ hasText: tool });
  await expect(row).toContainText("2 holds · approved 1 of 1 decided");
  await expect(row).toContainText("1 marked needless");

  await row.getByRole("button", { name: "Draft a rule" }).click();
  await expect(page.getByText("the draft would decide 2 more leniently")).toBeVisible();
  await expect(page.getByRole("group", { name: /^Rule/ }).last()).toContainText('ops/\\"tidy\\"');
  expect((await admin.get("/api/v1/policy")).body.version).toBe(version);
});

test("a gate that observes links to what enforcing would have cost", async ({
  page,
  admin,
  gate,
}) => {
  const setMode = (mode) =>
    admin.post(`/api/v1/gates/${gate.id}/mode`, { mode, reason: "A trial" });
  await setMode("observe");
  await ask(gate, risky());
  await ask(gate, envelope());
  await page.goto(`/app/gates/${gate.id}`);
  await page.getByRole("link", { name: "What enforcing would cost" }).click();
  await expect(page.getByText("would have held 1 and denied 0")).toBeVisible();
  await setMode("enforce");
  await page.getByRole("button", { name: "Refresh" }).click();
  await expect(page.getByText("no longer observes")).toBeVisible();
});
