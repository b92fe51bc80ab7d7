import { Laptop } from "../tests/support/laptop";
import { decide, detailOf, expect, rowsOf, test } from "./support/fixtures";
import { expectSound } from "./support/soundness";

test("a denial is remembered, marks another route, and can be lifted", async ({
  page,
  admin,
  gate,
}) => {
  const laptop = new Laptop();
  await laptop.connect("claude-code", gate, admin);
  laptop.write("shop/ledger/f.txt", "kept");
  const bash = (command) => laptop.call("claude-code", "Bash", { command });
  async function pending() {
    const list = async () =>
      (await admin.get(`/api/v1/inbox?gate=${gate.id}&status=pending`)).body.items;
    await expect.poll(list, { timeout: 30_000 }).toHaveLength(1);
    return (await list())[0];
  }

  const first = bash("rm -r ledger");
  await decide(admin, await pending(), "deny", "The auditors need it.");
  await first;
  await bash("rm -r ledger");
  const around = bash("rm ledger/f.txt; rmdir ledger");
  const route = await pending();
  await page.goto(`/app/holds?hold=${route.id}`);
  const detail = detailOf(page);
  await expect(detail).toContainText("Another route to what admin@example.test denied");
  await expect(rowsOf(page)).toContainText(["Another route to what was denied"]);
  await expectSound(page);

  await detail.getByRole("link", { name: "Delete ./ledger", exact: true }).first().click();
  await expect(detail).toContainText(/The agent tried this again (just now|.* ago), and was/);
  await expectSound(page);
  await detail.getByRole("button", { name: "Lift the denial" }).click();
  await expect(detail).toContainText("admin@example.test lifted the denial");
  await decide(admin, route, "deny");
  await around;
  laptop.close();

  await page.goto("/app/account");
  await page.getByRole("button", { name: "Stop telling me" }).click();
  await page.getByRole("button", { name: "Tell me", exact: true }).click();
  await expect(page.getByRole("button", { name: "Stop telling me" })).toBeVisible();
});
