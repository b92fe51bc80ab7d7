// What an open page does when another admin changes something.
import { barOf, detailOf, expect, test } from "./support/fixtures";

const TOKEN = "ghp_Zx81kQm2Lw9Rt5Yb3Nc7Vd4Hs6Jf0Ga1Pe2U";

test("a demoted reviewer's open page loses the hold, its secret and its buttons, and Back brings nothing back", async ({
  page,
  admin,
  addMember,
  hold,
}) => {
  const reviewer = await addMember("reviewer");
  const { id } = await hold(
    `curl -X DELETE -H "Authorization: Bearer ${TOKEN}" https://api.example.test/repos/shop`,
  );
  await page.context().addCookies([reviewer.cookie]);
  await page.goto(`/app/holds?hold=${id}`);
  await page.getByRole("link", { name: "Members", exact: true }).click();
  await expect(page.getByText(admin.email)).toBeVisible();
  await page.getByRole("link", { name: /^Holds/ }).click();
  await detailOf(page)
    .getByRole("button", { name: /^Reveal/ })
    .click();
  await expect(detailOf(page)).toContainText(TOKEN);
  await expect(barOf(page).getByRole("button", { name: "Approve" })).toBeVisible();

  await admin.post(`/api/v1/members/${reviewer.id}/role`, { role: "developer" });
  await expect(page.getByRole("main")).not.toContainText("api.example.test");
  await expect(page.getByRole("button", { name: "Approve" })).toHaveCount(0);
  await page.goBack();
  await expect(page.getByRole("heading", { name: "You cannot see the members" })).toBeVisible();
  await expect(page.getByText(admin.email)).toHaveCount(0);
});

test("a rule's form refuses to undo what was saved after it opened", async ({
  page,
  admin,
  gate,
}) => {
  const rule = { name: "Two for this gate", match: { gate: [gate.id] }, approvals: 2 };
  const { id } = (await admin.post("/api/v1/approval-rules", rule)).body;
  const row = page.getByRole("listitem").filter({ hasText: "for this gate" });
  await page.goto("/app/approval-rules");
  await row.getByRole("button", { name: "Edit" }).click();
  await page.getByLabel("Name", { exact: true }).fill("Several for this gate");

  await admin.post(`/api/v1/approval-rules/${id}`, { ...rule, approvals: 3 });
  await expect(row).toContainText("3 approvals");
  await page.getByRole("button", { name: "Save the rule" }).click();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText(
    "changed after you began",
  );

  await page.getByRole("button", { name: "Cancel" }).click();
  await row.getByRole("button", { name: "Edit" }).click();
  await page.getByLabel("Name", { exact: true }).fill("Several for this gate");
  await page.getByRole("button", { name: "Save the rule" }).click();
  await expect(row).toContainText(/Several for this gate.*3 approvals/);
  await admin.post(`/api/v1/approval-rules/${id}/remove`);
});
