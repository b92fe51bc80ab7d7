import { envelope, risky } from "../tests/support/envelopes";
import { expect, test } from "./support/fixtures";

test("an admin sets a gate's fail mode, and finds what ran ungoverned", async ({ page, gate }) => {
  const late = { ran_at: new Date(Date.now() - 3600_000).toISOString(), fail_mode: "open" };
  const records = [
    { ...late, record_id: "a", envelope: envelope() },
    { ...late, record_id: "b", envelope: risky() },
  ];
  await gate.post("/v1/ungoverned", { records });
  await page.goto(`/app/gates/${gate.id}`);
  await page.getByRole("button", { name: "Set the fail mode" }).click();
  await page.getByRole("radio", { name: /^Confined/ }).check();
  await page.getByLabel("Why").fill("Work must go on during upgrades");
  await page.getByRole("button", { name: "Set it" }).click();
  await expect(page.getByText("In an outage: confined")).toBeVisible();
  await page.getByRole("link", { name: "What ran ungoverned" }).click();
  await expect(page.getByText("Ungoverned, during an outage")).toHaveCount(2);
  await page.getByText("The policy would have held it").first().click();
  await expect(page.getByText("by that machine’s clock").first()).toBeVisible();
});
