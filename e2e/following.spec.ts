import { CALM_MS } from "../app/_data/follower";
import { SCREENS, urlOfRead } from "../bench/support/screens";
import { envelope } from "../tests/support/envelopes";
import { expect, joinAs, rowsOf, test } from "./support/fixtures";

const STATUS = "/api/v1/status";

/** The page's reads, and its requests for the status, as they are made. */
function record(page) {
  const made = { reads: [], waits: [] };
  page.on("request", (request) => {
    const { pathname, search, searchParams } = new URL(request.url());
    if (pathname === STATUS) made.waits.push(Object.fromEntries(searchParams));
    else if (pathname.startsWith("/api/v1/")) made.reads.push(pathname + search);
  });
  return made;
}

const distinct = (urls) => [...new Set(urls)].sort();

test("each of the benchmark's screens makes the reads of the real one", async ({
  page,
  admin,
  hold,
}) => {
  const { id } = await hold("rm -rf /srv/uploads");
  const people = {
    admin,
    reviewer: await joinAs(admin, "reviewer"),
    developer: await joinAs(admin, "developer"),
  };
  const made = record(page);
  for (const { path, role, reads } of SCREENS) {
    await page.goto("about:blank");
    await page.context().addCookies([people[role].cookie]);
    Object.assign(made, { reads: [], waits: [] });
    await page.goto(path);
    await expect.poll(() => made.waits.length).toBeGreaterThan(1);
    await expect.soft
      .poll(() => distinct(made.reads), `${path} of a ${role}`)
      .toEqual(distinct(reads.map((read) => urlOfRead(read, id))));
  }
});

test("an inbox sleeps through allowed decisions, which a list of them follows calmly", async ({
  page,
  gate,
  hold,
}) => {
  const allow = async (count) => {
    for (let made = 0; made < count; made += 1) {
      expect((await gate.post("/v1/decide", envelope())).body.decision).toBe("allow");
    }
  };
  // The first decision also logs the default policy.
  await allow(1);
  const inbox = `/api/v1/inbox?status=pending&gate=${gate.id}`;
  await hold("rm -rf /srv/uploads");
  // With the page's clock stopped, no read is fetched for its age, however slow the machine.
  await page.clock.setFixedTime(Date.now());
  const made = record(page);
  await page.goto(`/app/holds?gate=${gate.id}`);
  await expect(rowsOf(page)).toHaveCount(1);
  await expect.poll(() => made.waits.length).toBeGreaterThan(1);
  await allow(20);
  await hold("rm -rf /srv/cache");
  await expect(rowsOf(page)).toHaveCount(2);
  expect(made.reads.filter((url) => url === inbox)).toHaveLength(2);
  expect(made.waits.filter(({ routine }) => routine)).toEqual([]);

  await page.getByRole("link", { name: "Decisions", exact: true }).click();
  await expect.poll(() => made.waits.at(-1).routine).toBe("true");
  const rows = page.getByRole("list", { name: "Decisions" }).getByRole("listitem");
  await expect(rows.first()).toBeVisible();
  made.waits = [];
  await allow(1);
  const rests = ({ routine, wait }) => !routine && Number(wait) <= CALM_MS / 1000;
  await expect.poll(() => made.waits.some(rests)).toBe(true);
  await gate.post("/v1/decide", envelope({ params: { command: "echo the last one" } }));
  await expect(rows.first()).toContainText("the last one");
});
