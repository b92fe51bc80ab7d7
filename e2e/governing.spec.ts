import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { exportBundle, linesOf } from "../tests/support/bundles";
import { decisionIdIn, Laptop } from "../tests/support/laptop";
import { barOf, detailOf, expect, PHONE, rowsOf, test as base } from "./support/fixtures";
import { expectSound } from "./support/soundness";

const test = base.extend({
  async laptop({}, use) {
    const laptop = new Laptop();
    await use(laptop);
    laptop.close();
  },
});

const press = (within, name) =>
  within.getByRole("button", { name, exact: typeof name === "string" }).click();

test("the page's line connects OpenHands, and five actions end as they should, under the ids that the hook reported", async ({
  page,
  gate,
  admin,
  laptop,
  machine,
}) => {
  await page.goto(`/app/gates/${gate.id}`);
  await press(page, "Connect an agent");
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Agent", { exact: true }).selectOption("openhands");
  expect(
    await laptop.run("/bin/sh", [
      "-c",
      await dialog.getByRole("group", { name: "Connect command" }).locator("code").textContent(),
    ]),
  ).toMatchObject({ code: 0 });
  await expect(dialog.getByRole("status")).toHaveText(["Token used", "Waiting for its first call"]);

  const terminal = (command) =>
    laptop.call("openhands", "terminal", { kind: "TerminalAction", command, is_input: false });
  const read = await laptop.call("openhands", "file_editor", {
    kind: "FileEditorAction",
    command: "view",
    path: join(laptop.project, "README.md"),
  });
  await expect(dialog.getByRole("status")).toHaveText(["Token used", "Connected"]);
  const curl = await terminal("curl -sS https://unknown.example/");

  await page.goto("/app/holds");
  const removing = terminal("rm -rf ./build");
  await rowsOf(page).filter({ hasText: "rm -rf ./build" }).click();
  await press(barOf(page), "Approve");
  await page.getByLabel("Reason for approving").fill("Only the build");
  await press(barOf(page), /^Approve deletion in production/);
  await removing;
  const pushing = terminal("git push --force origin main");
  await rowsOf(page).filter({ hasText: "git push" }).click();
  await expect(detailOf(page)).toContainText("git push --force origin main");
  await press(barOf(page), "Deny");
  await page.getByLabel("Reason for denying").fill("Others have pulled main");
  await press(barOf(page), /^Deny/);

  const calls = [
    read,
    curl,
    await removing,
    await pushing,
    await terminal('psql -c "DROP DATABASE x"'),
  ];
  expect(calls.map(({ code }) => code)).toEqual([0, 0, 0, 2, 2]);
  expect([calls[3].stderr, calls[4].stderr]).toEqual([
    expect.stringContaining("Others have pulled main"),
    expect.stringContaining("irreversible_systemic_prod"),
  ]);
  const ids = calls.map(decisionIdIn);
  for (const [position, words] of [
    /^Allowed.*README/,
    /^Allowed.*curl/,
    /^Held.*rm -rf/,
    /^Held.*git push/,
    /^Denied.*DROP/,
  ].entries()) {
    await page.goto(`/app/decisions?q=${ids[position]}`);
    await expect(page.getByRole("list", { name: "Decisions" }).getByRole("listitem")).toHaveText([
      words,
    ]);
  }

  const { zip, files } = await exportBundle(admin);
  writeFileSync(join(machine.home, "bundle.zip"), zip);
  expect(
    (
      await machine.holdpoint([
        "verify",
        join(machine.home, "bundle.zip"),
        "--key",
        (await admin.get("/api/v1/log/key")).body.trim(),
      ]).ended
    ).code,
  ).toBe(0);
  const made = linesOf(files["entries.jsonl"])
    .map((line) => JSON.parse(line))
    .filter(({ type }) => type === "decision.made");
  expect(
    ids
      .map((id) => made.find(({ data }) => data.decision_id === id).data)
      .map(({ verdict, rule }) => `${verdict} ${rule.split("/")[1]}`),
  ).toEqual([
    "allow read_only_internal",
    "allow default_allow",
    "require_approval irreversible_broad_prod",
    "require_approval irreversible_broad_prod",
    "deny irreversible_systemic_prod",
  ]);
  for (const id of ids) expect(String(files["decisions.csv"])).toContain(id);
});

for (const [name, options] of Object.entries({
  "desktop, light": {},
  "phone, dark": { ...PHONE, colorScheme: "dark" },
})) {
  test.describe(name, () => {
    test.use(options);

    test("the dialog gives a container its own address, and the inbox marks what set the price", async ({
      page,
      gate,
      admin,
      laptop,
    }) => {
      await page.goto(`/app/gates/${gate.id}`);
      await press(page, "Connect an agent");
      await page.getByText("If the agent runs in a container").click();
      await page.getByLabel("address from the container").fill("http://portal.internal:3000/app");
      await expect(page.getByRole("group", { name: "Connect command" })).toContainText(
        "' http://portal.internal:3000 ",
      );
      const line = page.getByRole("group", { name: "Connect command" });
      await expect(line).not.toContainText("--allow-http");
      await page.getByLabel("Allow plain HTTP to portal.internal:3000").check();
      await expect(line).toContainText(" --allow-http --token ");
      await page.getByText("embeds the OpenHands SDK").click();
      await expect(page.getByRole("group", { name: "Adapter settings" })).toContainText(
        `REEFLEX_CORE_URL=${gate.url}`,
      );
      await expectSound(page);

      await laptop.connect("claude-code", gate, admin);
      const call = laptop.call("claude-code", "Bash", {
        command: "npm test && git push --force origin main && echo done",
      });
      await page.goto("/app/holds");
      await rowsOf(page).click();
      await expect(detailOf(page).locator("pre mark")).toHaveText("git push --force origin main");
      await expectSound(page);
      await admin.post(`/api/v1/gates/${gate.id}/revoke`);
      expect((await call).code).toBe(2);
    });
  });
}
