import { barePath } from "../tests/support/bare-path";
import { Laptop } from "../tests/support/laptop";
import { expect, test } from "./support/fixtures";
import { expectSoundIn, SIDE_LOOKS } from "./support/looks";

test("an admin turns codes on, and the team's line connects a machine whose code is typed in", async ({
  page,
  gate,
  admin,
}) => {
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  const type = async (code) => {
    await page.getByLabel("Code").fill(code);
    await press("Continue");
  };
  await page.goto(`/app/gates/${gate.id}`);
  await press("Turn on");
  await press("Turn it on");
  const line = await page.getByRole("group", { name: "The team’s line" }).textContent();

  const laptop = new Laptop();
  for (const folder of [".claude", ".openhands"]) laptop.write(`${folder}/history`, "");
  const running = laptop.run("/bin/sh", ["-c", line], { env: { PATH: barePath(laptop) } });
  try {
    let shown = "";
    running.child.stdout.on("data", (text) => {
      shown += text;
    });
    await expect.poll(() => shown).toContain("Waiting");
    await page.goto(/http\S+/.exec(shown)[0]);
    await type("BBBB-BBBB");
    await expect(page.getByRole("main").getByRole("alert")).toContainText("No machine is waiting");
    await type(/[B-Z]{4}-[B-Z]{4}/.exec(shown)[0].toLowerCase());
    await expect(page.getByRole("heading", { name: "Is this your machine?" })).toBeFocused();
    await expect(page.getByRole("main")).toContainText(/Says it has.*Claude Code.*OpenHands/);
    await expectSoundIn(SIDE_LOOKS, page, "a code's machine");
    await page.getByLabel("Gate", { exact: true }).selectOption(gate.id);
    const ownWord = page.getByLabel("I ran connect");
    // The browser may reach localhost by IPv6, and the client by IPv4.
    if (await ownWord.isVisible()) await ownWord.check();
    await press("Connect as my agents");
    await expect(page.getByRole("main")).toContainText(/fetched a credential for Claude Code/);
    expect(await running).toMatchObject({ code: 0 });
    await page.getByRole("link", { name: gate.name }).click();
    await expect(
      page.getByRole("listitem").filter({ hasText: "OpenHands says it is on" }),
    ).toBeVisible();
  } finally {
    running.child.kill();
    laptop.close();
    await admin.post(`/api/v1/gates/${gate.id}/codes`, { enabled: false });
  }
});
