import { evidenceRecord, inSeconds } from "../tests/support/callers";
import { barOf, decide, detailOf, expect, PHONE, rowsOf, test } from "./support/fixtures";

const commandOn = (page) => detailOf(page).locator("pre");

test("a reviewer clears holds by keyboard alone, and no single key decides", async ({
  page,
  hold,
  gate,
}) => {
  const first = await hold("rm first", { expires_ts: inSeconds(600) });
  const second = await hold("rm second", { expires_ts: inSeconds(1200) });
  await page.goto("/app/holds");
  await expect(commandOn(page)).toHaveText("rm first");
  await page.keyboard.press("j");
  await expect(commandOn(page)).toHaveText("rm second");
  await expect(page).toHaveURL(new RegExp(second.id));
  await page.keyboard.press("k");
  await expect(commandOn(page)).toHaveText("rm first");

  await page.keyboard.press("a");
  await expect(
    barOf(page).getByRole("button", { name: "Approve deletion in production" }),
  ).toBeVisible();
  await page.keyboard.press("Control+Enter");
  await expect(page.getByText("Give a reason")).toBeVisible();
  await page.keyboard.press("Escape");
  await page.keyboard.press("d");
  await page.keyboard.type("jk/?ad");
  await page.keyboard.press("Enter");
  await expect(page.getByLabel("Reason for denying")).toHaveValue("jk/?ad\n");
  expect(await gate.feed()).toEqual([]);
  await page.keyboard.press("Control+Enter");

  await expect(commandOn(page)).toHaveText("rm second");
  await page.keyboard.press("a");
  await page.keyboard.press("ArrowDown");
  const picked = await page.getByLabel("Reason for approving").inputValue();
  await page.keyboard.press("Meta+Enter");
  await expect(barOf(page)).toContainText("Approved by admin@example.test (you)");
  expect(await gate.feed()).toMatchObject([
    { hold_id: first.hold_id, decision: "deny", reason: "jk/?ad" },
    { hold_id: second.hold_id, decision: "approve", reason: picked },
  ]);
  await expect(page.getByRole("heading", { name: "All clear" })).toBeVisible();

  await page.keyboard.press("?");
  await expect(page.getByRole("dialog", { name: "Keys" })).toBeVisible();
  await page.keyboard.press("Escape");
  await page.keyboard.press("/");
  await expect(page.getByRole("searchbox")).toBeFocused();
});

test("a held key acts once, and a double click does not confirm", async ({ page, hold, gate }) => {
  for (const position of [1, 2, 3]) {
    await hold(`rm ${position}`, { expires_ts: inSeconds(600 * position) });
  }
  await page.goto("/app/holds");
  await expect(commandOn(page)).toHaveText("rm 1");
  for (let repeats = 0; repeats < 3; repeats += 1) await page.keyboard.down("j");
  await page.keyboard.up("j");
  await expect(commandOn(page)).toHaveText("rm 2");

  await page.keyboard.press("a");
  await page.keyboard.type("A draft that is kept");
  await page.keyboard.press("Escape");
  const writes = [];
  page.on("request", (request) => request.method() === "POST" && writes.push(request.url()));
  await barOf(page).getByRole("button", { name: "Approve" }).dblclick();
  await expect(page.getByLabel("Reason for approving")).toHaveValue("A draft that is kept");
  expect([await gate.feed(), writes]).toEqual([[], []]);
});

test("a hold that arrives while a reason is being typed moves nothing", async ({ page, hold }) => {
  await hold("rm one", { expires_ts: inSeconds(600) });
  const two = await hold("rm two", { expires_ts: inSeconds(1200) });
  await page.goto(`/app/holds?hold=${two.id}`);
  await expect(commandOn(page)).toHaveText("rm two");
  await expect(rowsOf(page)).toHaveCount(2);
  await page.keyboard.press("a");
  await page.keyboard.type("Half a rea");
  const places = () =>
    Promise.all(
      ["rm one", "rm two"].map((text) => rowsOf(page).filter({ hasText: text }).boundingBox()),
    );
  const before = await places();

  await hold("rm urgent", { expires_ts: inSeconds(200) });
  await expect(rowsOf(page)).toHaveCount(3);
  await page.keyboard.type("son");
  await expect(page.getByLabel("Reason for approving")).toHaveValue("Half a reason");
  await expect(commandOn(page)).toHaveText("rm two");
  expect(await places()).toEqual(before);

  await page.keyboard.press("Escape");
  await expect(rowsOf(page).first()).toContainText("rm urgent");
});

test("when a hold expires under the reviewer, the next one is untouched", async ({
  page,
  hold,
  gate,
  admin,
}) => {
  const next = await hold("rm next");
  await page.goto("/app/holds");
  await expect(commandOn(page)).toHaveText("rm next");
  const doomed = await hold("rm doomed", { expires_ts: inSeconds(8) });
  await rowsOf(page).filter({ hasText: "rm doomed" }).click();
  await barOf(page).getByRole("button", { name: "Approve" }).click();
  await page.getByLabel("Reason for approving").fill("Meant for the doomed one");
  const button = await barOf(page).getByRole("button", { name: "Approve deletion" }).boundingBox();

  await expect(barOf(page)).toContainText("Expired");
  await page.mouse.click(button.x + 10, button.y + 10);
  await page.keyboard.type("ja");
  await page.keyboard.press("Control+Enter");
  await expect(commandOn(page)).toHaveText("rm doomed");
  expect(await gate.feed({ wait: 30 })).toMatchObject([
    { hold_id: doomed.hold_id, decision: "expired" },
  ]);
  expect((await admin.get(`/api/v1/inbox/${next.id}`)).body.status).toBe("pending");
});

test("a reviewer who loses a race is told who decided what, and success never shows early", async ({
  page,
  hold,
  addMember,
  gate,
}) => {
  const rival = await addMember("reviewer");
  const contested = await hold("rm contested");
  await page.route("**/decision", async (route) => {
    await expect(barOf(page)).not.toContainText("Approved");
    await decide(rival, contested, "deny", "Wrong bucket");
    await route.continue();
  });
  await page.goto("/app/holds");
  await barOf(page).getByRole("button", { name: "Approve" }).click();
  await page.getByLabel("Reason for approving").fill("Fine");
  await page.keyboard.press("Control+Enter");
  await expect(barOf(page)).toContainText("your decision, which was not recorded");
  await expect(barOf(page)).toContainText(`Denied by ${rival.email}`);
  await expect(barOf(page)).toContainText("Wrong bucket");
  expect(await gate.feed()).toMatchObject([{ decision: "deny" }]);
});

test("a decision made offline fails, keeps its reason, and is not sent later", async ({
  page,
  hold,
  gate,
}) => {
  await hold("rm offline");
  await page.goto("/app/holds");
  await barOf(page).getByRole("button", { name: "Approve" }).click();
  await page.getByLabel("Reason for approving").fill("On a train");
  await page.context().setOffline(true);
  await page.keyboard.press("Control+Enter");
  await expect(barOf(page)).toContainText("Your decision is not confirmed");
  await page.context().setOffline(false);
  await expect(page.getByText("may be out of date")).toHaveCount(0);
  await expect(page.getByLabel("Reason for approving")).toHaveValue("On a train");
  expect(await gate.feed()).toEqual([]);
});

test("an approval whose reply is lost stays unconfirmed past the deadline, until the server is heard again", async ({
  page,
  hold,
  gate,
}) => {
  await hold("rm unanswered", { expires_ts: inSeconds(600) });
  await page.clock.install();
  await page.goto("/app/holds");
  await barOf(page).getByRole("button", { name: "Approve" }).click();
  await page.getByLabel("Reason for approving").fill("Into a tunnel");
  await page.route("**/decision", async (route) => {
    await page.context().setOffline(true);
    await route.fetch();
    await route.abort();
  });
  await page.keyboard.press("Control+Enter");
  await expect(barOf(page)).toContainText("Your decision is not confirmed");
  expect(await gate.feed()).toMatchObject([{ decision: "approve" }]);

  await page.clock.fastForward("11:00");
  await expect(barOf(page)).toContainText(
    "The deadline has passed. The outcome is not yet confirmed",
  );
  await expect(page.getByRole("main")).not.toContainText(/not recorded|Nobody decided|Expired/);
  await page.keyboard.press("Escape");
  await expect(barOf(page)).toContainText("Your decision is not confirmed");
  await expect(barOf(page).getByRole("button")).toHaveCount(0);

  await page.context().setOffline(false);
  await expect(barOf(page)).toContainText("Approved by admin@example.test (you)");
  await expect(barOf(page)).not.toContainText(/not confirmed|not recorded/);
});

test("a mouse left on the queue does not keep an urgent hold at the end", async ({
  page,
  hold,
}) => {
  await hold("rm later", { expires_ts: inSeconds(1200) });
  await page.clock.install();
  await page.goto("/app/holds");
  await rowsOf(page).hover();
  await hold("rm sooner", { expires_ts: inSeconds(900) });
  await expect(rowsOf(page)).toHaveText([/rm sooner/, /rm later/]);

  await rowsOf(page).first().hover();
  await page.keyboard.press("a");
  await hold("rm soonest", { expires_ts: inSeconds(600) });
  await expect(rowsOf(page)).toHaveCount(3);
  await page.clock.fastForward(4000);
  await expect(rowsOf(page)).toHaveText([/rm sooner/, /rm later/, /rm soonest/]);
  await page.keyboard.press("Escape");
  await expect(rowsOf(page).first()).toContainText("rm soonest");
});

test("J goes on past the first page, and the whole queue is one tab stop", async ({
  page,
  hold,
}) => {
  const holds = [];
  for (let position = 1; position <= 52; position += 1) {
    holds.push(await hold(`rm ${position}`, { expires_ts: inSeconds(600 + 10 * position) }));
  }
  await page.goto(`/app/holds?hold=${holds[49].id}`);
  await expect(rowsOf(page)).toHaveCount(52);
  await page.keyboard.press("j");
  await expect(commandOn(page)).toHaveText("rm 51");

  await page.getByLabel("Environment").focus();
  await page.keyboard.press("Tab");
  await expect(rowsOf(page).nth(50)).toBeFocused();
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("Enter");
  await expect(commandOn(page)).toHaveText("rm 50");
  await page.keyboard.press("Tab");
  await expect(page.getByRole("button", { name: /several/ })).toBeFocused();
  await page.keyboard.press("Tab");
  await expect(detailOf(page)).toBeFocused();
});

test("letter keys work on a Cyrillic layout, and after a filter is chosen with the pointer", async ({
  page,
  hold,
}) => {
  await hold("rm filtered");
  await page.goto("/app/holds");
  const filter = page.getByLabel("Environment");
  await filter.focus();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("ArrowDown");
  await expect(filter).toBeFocused();
  await filter.dispatchEvent("pointerdown");
  await filter.selectOption("production");
  await expect(filter).not.toBeFocused();
  await expect(commandOn(page)).toHaveText("rm filtered");
  await page.locator("body").dispatchEvent("keydown", { key: "в", code: "KeyD" });
  await expect(page.getByLabel("Reason for denying")).toBeFocused();
});

test("a draft outlives a visit to another page, and one over the limit is not cut or sent", async ({
  page,
  hold,
  gate,
}) => {
  await hold("rm drafted");
  await page.goto("/app/holds");
  await barOf(page).getByRole("button", { name: "Deny" }).click();
  await page.getByLabel("Reason for denying").fill("x".repeat(8193));
  await page.keyboard.press("Control+Enter");
  await expect(barOf(page)).toContainText("Too long: 8,193 of 8,192 characters");
  await page.getByLabel("Reason for denying").fill("Let me check the gate");
  await page.getByRole("link", { name: "Gates", exact: true }).click();
  await expect(page.getByRole("heading", { name: "Gates", level: 1 })).toBeVisible();
  await page.goBack();
  await barOf(page).getByRole("button", { name: "Deny" }).click();
  await expect(page.getByLabel("Reason for denying")).toHaveValue("Let me check the gate");
  expect(await gate.feed()).toEqual([]);
});

test("every way for a hold to end has its own name on the Holds, Decisions and Attest pages", async ({
  page,
  hold,
  gate,
  admin,
}) => {
  const holds = {
    Expired: await hold("rm a", { expires_ts: inSeconds(-1) }),
    Withdrawn: await hold("rm b"),
    Denied: await hold("rm c"),
    "Resolved at the gate": await hold("rm d"),
  };
  await gate.push("/api/v1/holds/withdrawals", [{ hold_id: holds.Withdrawn.hold_id }]);
  await decide(admin, holds.Denied, "deny", "Not today");
  for (const [name, { hold_id, decision_id, envelope_hash }] of Object.entries(holds)) {
    const claim = name === "Resolved at the gate" && {
      resolution: "approved",
      decided_by: { type: "human", id: "someone" },
    };
    await gate.push("/api/v1/evidence", [
      evidenceRecord({
        decision_id,
        envelope_hash,
        verdict: "require_approval",
        hold: { hold_id, ...claim },
      }),
    ]);
  }

  await page.goto(`/app/holds?status=closed&gate=${gate.id}`);
  await expect(rowsOf(page)).toHaveText([
    /Resolved at the gate/,
    /Denied.*admin@example.test: Not today/,
    /Withdrawn/,
    /Expired/,
  ]);
  await page.getByLabel("Outcome").selectOption("withdrawn");
  await expect(rowsOf(page)).toHaveText([/rm b/]);
  for (const [name, { decision_id }] of Object.entries(holds)) {
    await page.goto(`/app/decisions?q=${decision_id}`);
    await page.getByRole("link", { name: `Hold: ${name}` }).click();
    await expect(barOf(page).locator("strong")).toContainText(name);
  }
  await page.goto("/app/attest?about=holds");
  for (const words of ["so it expired", "withdrew hold", "denied hold", "outside the portal"]) {
    await expect(page.getByText(words).first()).toBeVisible();
  }
});

test.describe("on a phone", () => {
  test.use(PHONE);

  test("Back undoes a switch to Resolved, and leaving a hold leaves no dead step", async ({
    page,
    hold,
  }) => {
    const { id } = await hold("rm visited");
    await page.goto("/app/holds?status=closed");
    await page.getByRole("button", { name: "Pending", exact: true }).tap();
    await rowsOf(page).filter({ hasText: "rm visited" }).tap();
    await barOf(page).getByRole("button", { name: "All holds" }).tap();
    await expect(rowsOf(page)).toBeVisible();
    await page.goBack();
    await expect(page.getByRole("button", { name: "Resolved", pressed: true })).toBeVisible();

    await page.goto(`/app/holds?hold=${id}`);
    await barOf(page).getByRole("button", { name: "All holds" }).tap();
    await expect(rowsOf(page)).toHaveText([/rm visited/]);
  });

  test("a hold is opened, decided with a preset reason and left, all by touch", async ({
    page,
    hold,
    gate,
  }) => {
    await hold("rm by touch");
    await page.goto("/app/holds");
    await rowsOf(page).tap();
    await barOf(page).getByRole("button", { name: "Deny" }).tap();
    await page.getByRole("button", { name: "Too broad" }).tap();
    await barOf(page).getByRole("button", { name: "Deny deletion in production" }).tap();
    await expect(barOf(page)).toContainText("Denied by");
    expect(await gate.feed()).toMatchObject([
      { decision: "deny", reason: "Too broad: narrow it and ask again" },
    ]);
    await page.goBack();
    await expect(page.getByRole("heading", { name: "All clear" })).toBeVisible();
  });
});
