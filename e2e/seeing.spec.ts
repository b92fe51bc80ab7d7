import { holdRecord } from "../tests/support/callers";
import { barOf, decide, detailOf, expect, PHONE, rowsOf, test } from "./support/fixtures";

const ONE_LINE = `echo ${"x".repeat(4096)} && rm -rf /last-word`;
const SCRIPT = `${Array.from({ length: 199 }, (_, line) => `step ${line}`).join("\n")}\nrm -rf /last-word`;

for (const [screen, options] of Object.entries({ desktop: {}, phone: PHONE })) {
  test.describe(`on a ${screen}`, () => {
    test.use(options);

    for (const [name, command] of Object.entries({
      "a 4 KB line": ONE_LINE,
      "a 200-line script": SCRIPT,
    })) {
      test(`${name} can be read to its last character`, async ({ page, hold }) => {
        await page.goto(`/app/holds?hold=${(await hold(command)).id}`);
        const block = detailOf(page).locator("pre");
        expect(await block.textContent()).toBe(command);
        const isLastCharacterInSight = await block.evaluate((pre) => {
          pre.scrollIntoView({ block: "end" });
          const range = document.createRange();
          range.setStart(pre.lastChild, pre.lastChild.length - 1);
          range.setEnd(pre.lastChild, pre.lastChild.length);
          const { x, y, width, height } = range.getBoundingClientRect();
          return (
            document.elementFromPoint(x + width / 2, y + height / 2) === pre &&
            pre.scrollWidth <= pre.clientWidth
          );
        });
        expect(isLastCharacterInSight).toBe(true);
        await expect(barOf(page).getByRole("button", { name: "Approve" })).toBeInViewport();
      });
    }
  });
}

test("a long command is read by keyboard, and approving warns until all of it has been in sight", async ({
  page,
  hold,
}) => {
  await hold(SCRIPT);
  await page.goto("/app/holds");
  await expect(detailOf(page).locator("pre")).toBeVisible();
  const scrolled = () => detailOf(page).evaluate((pane) => pane.scrollTop);
  await page.keyboard.press("Space");
  expect(await scrolled()).toBeGreaterThan(0);
  await page.keyboard.press("PageUp");
  expect(await scrolled()).toBe(0);

  await page.keyboard.press("a");
  await page.keyboard.type("Read it all");
  expect(await scrolled()).toBe(0);
  const warning = barOf(page).getByText("You have not seen all that would run");
  const painted = () =>
    page.evaluate(
      () => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))),
    );
  for (const block of ["end", "start"]) {
    await detailOf(page)
      .locator("pre")
      .evaluate((pre, block) => pre.scrollIntoView({ block }), block);
    await painted();
    await expect(warning).toBeVisible();
  }
  for (let pages = 0; pages < 12; pages += 1) {
    await page.keyboard.press("PageDown");
    await painted();
  }
  await expect(warning).toHaveCount(0);
  await expect(page.getByLabel("Reason for approving")).toBeFocused();
});

for (const [width, height] of [
  [740, 360],
  [375, 420],
  [320, 568],
]) {
  test.describe(`at ${width} by ${height}`, () => {
    test.use({ ...PHONE, viewport: { width, height } });

    test("the confirmation leaves the command in sight, and cuts none of its own words", async ({
      page,
      hold,
    }) => {
      await page.goto(`/app/holds?hold=${(await hold("rm -rf /srv/reports")).id}`);
      await barOf(page).getByRole("button", { name: "Approve" }).tap();
      const caution = barOf(page).getByText("An approval cannot be recalled");
      for (const part of [
        caution,
        detailOf(page).locator("pre"),
        barOf(page).getByRole("button", { name: "Approve deletion" }),
      ]) {
        await expect(part).toBeInViewport({ ratio: 0.95 });
      }
      expect(await caution.evaluate((words) => words.scrollWidth <= words.clientWidth)).toBe(true);
    });
  });
}

test("the Decisions page leads to resolved holds with the same search, whose rows show the risk", async ({
  page,
  hold,
  admin,
}) => {
  await decide(admin, await hold("rm quinces"), "deny");
  await page.goto("/app/decisions?q=quinces");
  await expect(page.getByRole("link", { name: "resolved holds" })).toHaveCount(2);
  await page.getByRole("link", { name: "resolved holds" }).last().click();
  await expect(rowsOf(page)).toHaveText([/rm quinces.*Irreversible.*Denied/]);
});

test("hidden characters show as marks, ordinary writing does not, and markup stays text", async ({
  page,
  hold,
}) => {
  const reason = "مرحبا بالعالم שלום עולם 要確認 👩‍💻 <script>document.title = 'run'</script>";
  const { id } = await hold(`ls \u202egnp.exe a\u200bb \u001b[2K${" ".repeat(300)}; rm -rf /`, {
    reason,
    agent_id: "agent:test",
  });
  await page.goto(`/app/holds?hold=${id}`);
  await expect(detailOf(page).locator("pre mark")).toHaveText([
    "U+202E",
    "U+200B",
    "ESC",
    "300 spaces",
  ]);
  await expect(detailOf(page).getByText("normally invisible")).toBeVisible();
  await expect(detailOf(page).getByText(reason)).toBeVisible();
  await expect(rowsOf(page)).toContainText("U+202E");
  expect(await page.getByRole("main").innerText()).not.toMatch(/[\u202e\u200b\u001b]/);
});

test("right-to-left arguments are drawn in the order in which they run", async ({ page, hold }) => {
  await page.goto(`/app/holds?hold=${(await hold("mv מקור יעד")).id}`);
  const [source, destination] = await Promise.all(
    ["מקור", "יעד"].map((word) =>
      detailOf(page).locator("pre").getByText(word, { exact: true }).boundingBox(),
    ),
  );
  expect(source.x).toBeLessThan(destination.x);
});

test("a secret reaches the browser only when it is revealed, and that is logged", async ({
  page,
  hold,
}) => {
  const secret = "Zk82hQ0vLm4xT7";
  const { id } = await hold(`PGPASSWORD=${secret} psql -h db.example.test -c 'drop table users'`);
  await page.goto(`/app/holds?hold=${id}`);
  await expect(detailOf(page).locator("pre")).toHaveText(
    "PGPASSWORD=masked password psql -h db.example.test -c 'drop table users'",
  );
  for (const path of ["/api/v1/inbox", `/api/v1/inbox/${id}`]) {
    expect(await (await page.request.get(path)).text()).not.toContain(secret);
  }
  await page.getByRole("button", { name: "Reveal 1 likely secret" }).click();
  await expect(detailOf(page).locator("pre")).toContainText(secret);
  await expect(
    detailOf(page).getByText("admin@example.test revealed the masked secrets"),
  ).toBeVisible();
});

test("a hold with no command says so, and one that was decided before shows who and why", async ({
  page,
  hold,
  admin,
}) => {
  await page.goto(`/app/holds?hold=${(await hold(null)).id}`);
  await expect(detailOf(page).getByText("The gate sent no command")).toBeVisible();
  await decide(admin, await hold("rm again"), "deny", "We need that folder");
  await page.goto(`/app/holds?hold=${(await hold("rm again")).id}`);
  await expect(detailOf(page).getByText("We need that folder")).toBeVisible();
});

test("search and filters live in the URL, and finding nothing is not all clear", async ({
  page,
  hold,
}) => {
  await hold("rm apples");
  await hold("rm pears");
  await page.goto("/app/holds");
  await page.getByRole("searchbox").fill("pears");
  await expect(rowsOf(page)).toHaveText([/rm pears/]);
  await page.reload();
  await expect(rowsOf(page)).toHaveText([/rm pears/]);
  await page.getByLabel("Environment").selectOption("staging");
  await expect(page.getByRole("heading", { name: "Nothing matches" })).toBeVisible();
  await page.getByRole("button", { name: "Clear filters" }).click();
  await expect(rowsOf(page)).toHaveCount(2);
  await expect(page).toHaveTitle("(2) Holds · Holdpoint");
});

test("an empty inbox is not all clear while a gate's calls are refused", async ({ page, gate }) => {
  await gate.push("/api/v1/holds", [holdRecord()], { key: "00".repeat(32) });
  await page.goto("/app/holds");
  await expect(page.getByRole("heading", { name: "calls were refused" })).toBeVisible();
  await expect(
    page.getByRole("listitem").filter({ hasText: gate.name, visible: true }),
  ).toContainText("Recent refusals");
});

test("an inbox that cannot reach the server says so, never all clear, and recovers", async ({
  page,
  gate,
  hold,
}) => {
  await gate.feed();
  await page.goto("/app/holds");
  await expect(page.getByRole("heading", { name: "All clear" })).toBeVisible();
  await page.context().setOffline(true);
  await expect(page.getByRole("heading", { name: "Cannot load the inbox" })).toBeVisible();
  await expect(page.getByText("All clear")).toHaveCount(0);
  await hold("rm meanwhile");
  await page.context().setOffline(false);
  await expect(rowsOf(page)).toHaveText([/rm meanwhile/]);

  await page.route("**/api/v1/inbox?*", (route) =>
    route.fulfill({ status: 502, body: "Bad Gateway" }),
  );
  await page.goto("/app/holds");
  await expect(page.getByRole("heading", { name: "Cannot load the inbox" })).toBeVisible();
  await expect(page.getByText("All clear")).toHaveCount(0);
});
