import { readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { barOf, expect, joinAs, startPortal, test } from "./support/fixtures";
import { populate } from "./support/populate";
import { expectWalkableByTab } from "./support/keyboard";
import { expectSoundIn, IS_EVERY_LOOK, MAIN_LOOKS, SIDE_LOOKS } from "./support/looks";
import { PAGES } from "./support/page-table";
import { Machine, root } from "./support/program";
import { expectSound, expectSoundAsItIs, loadingOn } from "./support/soundness";

/** The shell's own read is left alone, so that it is the page that waits or fails. */
const isPagesRead = ({ pathname }) =>
  pathname.startsWith("/api/v1/") && pathname !== "/api/v1/status";

const textOn = (page, words) => page.getByText(words).filter({ visible: true }).first();

/** A `test` whose portal no other spec has touched. What `prepare` returns is `portal.has`. */
function onOwnPortal(prepare) {
  async function portal({}, use) {
    const machine = new Machine();
    const started = await startPortal(machine);
    await use({ ...started, has: await prepare(started.admin) });
    await machine.close();
  }
  return test.extend({ portal: [portal, { scope: "worker", timeout: 180_000 }] });
}

const bare = onOwnPortal(() => null);
const populated = onOwnPortal(populate);

bare(
  "the table has every page in app/, and each page that reads has a state for nothing to show",
  () => {
    const folders = readdirSync(join(root, "app"), { recursive: true })
      .filter((file) => basename(file) === "page.tsx")
      .map(dirname);
    expect(Object.keys(PAGES).sort()).toEqual(folders.sort());
    expect(
      Object.entries(PAGES).filter(
        ([, { reads = true, empty, missing }]) => reads && !empty && !missing,
      ),
    ).toEqual([]);
  },
);

for (const [
  folder,
  { path = () => `/${folder}`, full, empty, missing, reads = true, dialogs = [] },
] of Object.entries(PAGES)) {
  for (const [address, words] of [empty && [`/${folder}`, empty], missing].filter(Boolean)) {
    bare(`${address} says “${words}” where there is nothing to show`, async ({ page }) => {
      await page.goto(address);
      await expect(textOn(page, words)).toBeVisible();
      await expectSoundIn(SIDE_LOOKS, page, words);
    });
  }

  populated(
    `/${folder} loads, fails and recovers, passes axe, and works by keyboard with its dialogs`,
    async ({ page, portal }) => {
      let fail;
      const failing = new Promise((resolve) => {
        fail = resolve;
      });
      await page.route(isPagesRead, (route) =>
        failing.then(() =>
          route.fulfill({ status: 503, json: { detail: "The database is down." } }),
        ),
      );
      await page.goto(path(portal.has));
      if (reads) {
        await expect(
          page.getByRole("heading", { level: 1 }).filter({ hasNotText: /^Holdpoint$/ }),
        ).toBeVisible();
        await expect(loadingOn(page).first()).toBeVisible();
        // Every page loads and fails with the same parts, so the inbox stands for all. Insights
        // also shows a busy button.
        const isJudged = IS_EVERY_LOOK || ["app/holds", "app/insights"].includes(folder);
        if (isJudged) await expectSoundAsItIs(page, "loading");
        fail();
        await expect(textOn(page, "The database is down.")).toBeVisible();
        await expect(page.getByRole("button", { name: "Try again" }).first()).toBeVisible();
        if (empty) await expect(page.getByText(empty)).toHaveCount(0);
        if (isJudged) await expectSound(page, "failed");
        else await expect(loadingOn(page)).toHaveCount(0);
      }
      await page.unrouteAll({ behavior: "wait" });
      await page
        .getByRole("button", { name: "Try again" })
        .evaluateAll((buttons) => buttons.forEach((button) => button.click()));
      await expect(textOn(page, full)).toBeVisible();
      // The reads that have no button of their own wait for the log's next move.
      await page.reload();
      await expect(textOn(page, full)).toBeVisible();
      await expectSoundIn(MAIN_LOOKS, page, "full");
      await expectWalkableByTab(page, "full");

      for (const name of dialogs) {
        const opener = page.getByRole("button", { name, exact: true }).first();
        await opener.press("Enter");
        await expect(
          page.getByRole("dialog").locator(":focus").or(page.locator("dialog:focus")),
        ).toHaveCount(1);
        await expectSoundIn(SIDE_LOOKS, page, name);
        await expectWalkableByTab(page, name);
        await page.keyboard.press("Escape");
        await expect(page.getByRole("dialog")).toHaveCount(0);
        await expect(opener).toBeFocused();
      }
    },
  );
}

populated(
  "a hold passes axe when it is pending, being confirmed, closed or a task's",
  async ({ page, portal: { has } }) => {
    for (const query of [
      `status=closed&hold=${has.denied.id}`,
      `hold=${has.task.hold_id}`,
      `hold=${has.pending.id}`,
    ]) {
      await page.goto(`/app/holds?${query}`);
      await barOf(page).waitFor();
      await expectSoundIn(SIDE_LOOKS, page, query);
    }
    await barOf(page).getByRole("button", { name: "Approve" }).click();
    await expectSoundIn(MAIN_LOOKS, page, "confirming");
    await expectWalkableByTab(page, "confirming");
  },
);

populated(
  "the focus stays in the page when a dialog's button has gone with its row",
  async ({ page, admin }) => {
    await admin.post("/api/v1/me/tokens", { name: "Short-lived", scopes: ["read"] });
    await page.goto("/app/account");
    const row = page.getByRole("listitem").filter({ hasText: "Short-lived" });
    await row.getByRole("button", { name: "Revoke" }).press("Enter");
    await page.getByRole("button", { name: "Revoke token" }).press("Enter");
    await expect(row).toHaveCount(0);
    await page.keyboard.press("Tab");
    await expect(page.getByRole("main").locator(":focus")).toHaveCount(1);
  },
);

populated(
  "a page says which of its lesser parts is missing, until it has come",
  async ({ page }) => {
    await page.route("**/api/v1/invitations", (route) =>
      route.fulfill({ status: 503, json: { detail: "The database is down." } }),
    );
    await page.goto("/app/members");
    const notice = page.getByText("because the invitations could not be loaded");
    await expect(notice).toBeVisible();
    await page.unrouteAll({ behavior: "wait" });
    await expect(notice).toHaveCount(0);
  },
);

populated(
  "an unknown address, and a page that is closed to a role, each say so",
  async ({ page, admin }) => {
    expect((await page.goto("/app/nowhere")).status()).toBe(404);
    await expect(page.getByRole("heading", { name: "There is no such page" })).toBeVisible();
    await expectSoundIn(SIDE_LOOKS, page, "not found");
    await page.context().addCookies([(await joinAs(admin, "developer")).cookie]);
    await page.goto("/app/policy");
    await expect(page.getByRole("heading", { name: "You cannot see the policy" })).toBeVisible();
    await expectSoundIn(SIDE_LOOKS, page, "closed");
  },
);

populated(
  "a crashed page says so and leaves the others at hand, and so does a crashed shell",
  async ({ page }) => {
    await page.route("**/api/v1/approval-rules", (route) => route.fulfill({ json: {} }));
    await page.goto("/app/approval-rules");
    await expect(page.getByRole("heading", { name: "This page failed" })).toBeVisible();
    await expectSoundIn(SIDE_LOOKS, page, "crashed page");
    await page.getByRole("link", { name: "Gates", exact: true }).click();
    await expect(page.getByText("Build machines")).toBeVisible();

    const hollow = { changes: { mark: "", subjects: [] } };
    await page.route("**/api/v1/status?*", (route) => route.fulfill({ json: hollow }));
    await page.reload();
    await expect(page.getByText("Holds may be waiting. Reloading the page is safe.")).toBeVisible();
    await expectSoundIn(SIDE_LOOKS, page, "crashed shell");
    await page.unrouteAll({ behavior: "wait" });
    await page.getByRole("button", { name: "Reload" }).click();
    await expect(page.getByText("Build machines")).toBeVisible();
  },
);

bare(
  "a portal with no admin yet passes axe, and its form works by keyboard",
  async ({ page, machine }) => {
    const [link] = await machine
      .holdpoint(["serve"], await machine.newInstallation())
      .says(/http\S+\/setup#[\w-]+/);
    for (const [address, words] of [
      [new URL("/signin", link).href, "This portal has no admin yet"],
      [link, "Create the first admin"],
    ]) {
      await page.goto(address);
      await expect(textOn(page, words)).toBeVisible();
      await expectSoundIn(SIDE_LOOKS, page, words);
    }
    await expectWalkableByTab(page, "set-up");
  },
);

populated("a closing dialog leaves the focus where it has since been moved", async ({ page }) => {
  await page.goto("/app/members");
  await page.getByRole("button", { name: "Invite a member" }).press("Enter");
  await expect(page.getByRole("dialog")).toBeVisible();
  const next = page.getByRole("button", { name: "New team" });
  // The browser closes it at once and tells the page later, so a quick hand comes between.
  await next.evaluate((button) => {
    document.querySelector("dialog").close();
    button.focus();
  });
  await expect(page.locator("dialog")).toHaveCount(0);
  await expect(next).toBeFocused();
});
