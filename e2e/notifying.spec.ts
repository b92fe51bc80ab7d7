import { readFileSync } from "node:fs";
import { Webhook } from "standardwebhooks";
import { startMailbox } from "../tests/support/mailbox";
import { ALLOW_PRIVATE, pushSubscriber, startReceiver } from "../tests/support/receiver";
import {
  ADMIN,
  ADMIN_SETTINGS,
  test as base,
  detailOf,
  expect,
  PHONE,
  signInOnPage,
  signInOverHttp,
} from "./support/fixtures";
import { Machine, READY } from "./support/program";
import { expectSound } from "./support/soundness";

const test = base.extend({
  portal: [
    async ({}, use) => {
      const machine = new Machine();
      const server = machine.holdpoint(["serve"], {
        ...(await machine.newInstallation()),
        ...ADMIN_SETTINGS,
        ...ALLOW_PRIVATE,
      });
      const [, url] = await server.says(READY);
      await use({ url, server, admin: await signInOverHttp(url, ADMIN) });
      await machine.close();
    },
    { scope: "worker" },
  ],
  async mailbox({}, use) {
    const mailbox = await startMailbox();
    await use(mailbox);
    await mailbox.close();
  },
  async receiver({}, use) {
    const receiver = await startReceiver(
      ({ path }) =>
        ({ "/archived": { status: 410, body: "channel_is_archived" }, "/down": { status: 503 } })[
          path
        ] ?? {},
    );
    await use(receiver);
    await receiver.close();
  },
});

test.afterEach(async ({ admin }) => {
  for (const { id } of (await admin.get("/api/v1/channels")).body.items) {
    await admin.post(`/api/v1/channels/${id}/remove`);
  }
});

const sectionOf = (page, name) =>
  page.locator("section", { has: page.getByRole("heading", { name, exact: true }) });
const press = (within, name) => within.getByRole("button", { name }).click();

/**
 * A real subscription would call the browser maker's push service, so that one step is stood in
 * for.
 */
async function standInForPushService(page, subscription) {
  await page.context().grantPermissions(["notifications"]);
  await page.addInitScript((json) => {
    const current = {
      endpoint: json.endpoint,
      toJSON: () => json,
      unsubscribe: async () => localStorage.removeItem("key"),
    };
    PushManager.prototype.subscribe = async ({ applicationServerKey }) => {
      localStorage.setItem("key", applicationServerKey);
      return current;
    };
    PushManager.prototype.getSubscription = async () =>
      localStorage.getItem("key") ? current : null;
  }, subscription);
}

test("an admin adds a webhook, tests it, sees why it fails, and removes it", async ({
  page,
  receiver,
}) => {
  await page.goto("/app/notifications");
  const channels = sectionOf(page, "Channels");
  const history = sectionOf(page, "Delivery history");
  const dialog = page.getByRole("dialog");
  await expect(channels).toContainText("No channels yet");
  await press(page, "Add a channel");
  await press(dialog, /^Webhook/);
  await dialog.getByLabel("URL").fill(receiver.url);
  await dialog.getByLabel("Name (optional)").fill("<script>Pager");
  await press(dialog, "Add channel");
  const secret = await dialog.locator("code").textContent();
  await press(dialog, "Done");
  await press(channels, "Send a test");
  await expect(channels).toContainText("The endpoint accepted a test.");
  expect(
    new Webhook(secret).verify(receiver.requests[0].text, receiver.requests[0].headers).type,
  ).toBe("channel.test");

  await press(channels, "Edit");
  await dialog.getByLabel("URL").fill(new URL("/down", receiver.url).href);
  await press(dialog, "Save");
  await press(channels, "Send a test");
  await expect(channels).toContainText("The test failed. The endpoint answered 503");
  await history.getByLabel("Status").selectOption("failed");
  await expect(history.getByRole("listitem")).toHaveText([
    /Test · <script>Pager.*answered 503.*Failed/,
  ]);
  await press(channels, "Remove");
  await press(dialog, "Remove channel");
  await expect(channels).toContainText("No channels yet");
});

test("a webhook that a 410 disabled is marked, with what to do, until it is mended", async ({
  page,
  admin,
  receiver,
}) => {
  const { id } = (
    await admin.post("/api/v1/channels", {
      type: "webhook",
      url: new URL("/archived", receiver.url).href,
    })
  ).body;
  await admin.post(`/api/v1/channels/${id}/test`);
  await page.goto("/app/notifications");
  const channels = sectionOf(page, "Channels");
  const dialog = page.getByRole("dialog");
  await expect(channels.getByText("Disabled", { exact: true })).toBeVisible();
  await expect(channels).toContainText("To turn it on again");
  await press(channels, "Edit");
  await dialog.getByLabel("URL").fill(receiver.url);
  await press(dialog, "Save");
  await expect(channels.getByText("Disabled", { exact: true })).toBeHidden();
});

test("the mail form suggests a port, keeps a stored login, and can take it away", async ({
  page,
  admin,
  mailbox,
}) => {
  await admin.post("/api/v1/channels", { ...mailbox.channel, username: "portal", password: "p" });
  const stored = async () => (await admin.get("/api/v1/channels")).body.items[0].smtp;
  const dialog = page.getByRole("dialog");
  const port = dialog.getByLabel("Port", { exact: true });
  await page.goto("/app/notifications");
  await press(page, "Edit");
  await dialog.getByLabel("Security").selectOption("tls");
  await expect(port).toHaveValue("465");
  await dialog.getByLabel("Security").selectOption("none");
  await expect(port).toHaveValue(String(mailbox.channel.port));
  await port.fill("2525");
  await dialog.getByLabel("Security").selectOption("tls");
  await expect(port).toHaveValue("2525");
  await port.clear();
  await dialog.getByLabel("Security").selectOption("none");
  await expect(port).toHaveValue(String(mailbox.channel.port));
  await dialog.getByLabel("Sender").fill("other@example.test");
  await press(dialog, "Save");
  await expect(sectionOf(page, "Channels")).toContainText("other@example.test through 127.0.0.1");
  expect(await stored()).toMatchObject({ has_login: true, port: mailbox.channel.port });

  await press(page, "Edit");
  await dialog.getByLabel("The server needs a login").uncheck();
  await press(dialog, "Save");
  await expect.poll(stored).toMatchObject({ has_login: false });
});

test("a scanner that fetches a mail's links decides nothing, and a person is led to the hold after signing in", async ({
  page,
  admin,
  mailbox,
  hold,
  gate,
  browser,
}) => {
  await page.goto("/app/notifications");
  const dialog = page.getByRole("dialog");
  await press(page, "Add a channel");
  await press(dialog, /^Mail/);
  await dialog.getByLabel("Server", { exact: true }).fill(mailbox.channel.host);
  await dialog.getByLabel("Security").selectOption("none");
  await dialog.getByLabel("Port", { exact: true }).fill(String(mailbox.channel.port));
  await dialog.getByLabel("Sender").fill(mailbox.channel.from);
  await press(dialog, "Add channel");
  await expect(sectionOf(page, "Channels")).toContainText("Nothing sent yet");

  const held = await hold("dropdb orders");
  await admin.post("/api/v1/invitations", { email: "invited@example.test", role: "auditor" });
  await expect.poll(() => mailbox.to(ADMIN.email, held.id)).toHaveLength(1);
  await expect(
    sectionOf(page, "Delivery history")
      .getByRole("listitem")
      .filter({ hasText: "New hold" })
      .first(),
  ).toContainText("Sent");
  const before = (await admin.get("/api/v1/log/checkpoint")).body;
  const links = [
    mailbox.to("invited@example.test")[0],
    mailbox.to(ADMIN.email, held.id)[0],
  ].flatMap(({ html }) => [...html.matchAll(/href="([^"]+)"/g)].map(([, link]) => link));
  expect(links).toHaveLength(2);
  const visitor = await browser.newPage();
  for (const link of links) {
    for (const method of ["HEAD", "GET"]) {
      for (const headers of [{}, admin.headers]) {
        expect((await fetch(link, { method, headers })).status).toBe(200);
      }
    }
    await visitor.goto(link);
    await visitor
      .getByLabel(/password/i)
      .first()
      .waitFor();
  }
  await signInOnPage(visitor, ADMIN);
  await expect(detailOf(visitor)).toContainText("dropdb orders");
  await visitor.close();
  expect([(await admin.get("/api/v1/log/checkpoint")).body, await gate.feed()]).toEqual([
    before,
    [],
  ]);
});

test("the portal can be installed, and a device rings with its page closed and opens the hold", async ({
  page,
  context,
  admin,
  receiver,
  hold,
  portal,
}) => {
  const { subscription, decrypt } = pushSubscriber(receiver.url);
  await standInForPushService(page, subscription);
  await page.goto("/app/notifications");
  const devtools = await context.newCDPSession(page);
  const manifest = await devtools.send("Page.getAppManifest");
  expect(manifest.errors).toEqual([]);
  for (const { src } of JSON.parse(manifest.data).icons) {
    expect((await fetch(portal.url + src)).headers.get("content-type")).toBe("image/png");
  }

  const starting = context.waitForEvent("serviceworker");
  await press(page, "Notify this device");
  const worker = await starting;
  await expect(sectionOf(page, "This device")).toContainText("Notified since");
  expect(await page.evaluate(() => localStorage.getItem("key"))).toBe(
    (await admin.get("/api/v1/me/push-key")).body.public_key,
  );
  const registering = new Promise((resolve) =>
    devtools.on(
      "ServiceWorker.workerRegistrationUpdated",
      ({ registrations: [first] }) => first && resolve(first),
    ),
  );
  await devtools.send("ServiceWorker.enable");
  const { registrationId } = await registering;
  await page.goto("about:blank");

  const held = await hold("dropdb orders");
  await expect.poll(() => receiver.requests).toHaveLength(1);
  // getNotifications() can stay empty when it is asked while one is being shown, so what the
  // browser accepted is noted instead.
  await worker.evaluate(() => {
    const show = self.registration.showNotification.bind(self.registration);
    self.registration.showNotification = (title, options) =>
      show(title, options).then(() => {
        self.shown = { title, data: options.data };
      });
  });
  await devtools.send("ServiceWorker.deliverPushMessage", {
    origin: portal.url,
    registrationId,
    data: JSON.stringify(decrypt(receiver.requests[0])),
  });
  await expect
    .poll(() => worker.evaluate(() => self.shown?.title))
    .toBe("Approval needed: Drop a database");
  // Only a real click may open a window, so the address that the worker asks for is caught.
  const opened = await worker.evaluate(() => {
    const notification = { ...self.shown, close() {} };
    return new Promise((resolve) => {
      self.clients.openWindow = resolve;
      self.dispatchEvent(
        Object.assign(new Event("notificationclick"), { notification, waitUntil() {} }),
      );
    });
  });
  expect(opened).toBe(`${portal.url}/app/holds?hold=${held.id}`);

  // No browser replaces a subscription on request, so the event is made up, there and back.
  const replace = (oldSubscription, newSubscription) =>
    worker.evaluate(
      (change) =>
        new Promise((waitUntil) =>
          self.dispatchEvent(
            Object.assign(new Event("pushsubscriptionchange"), change, { waitUntil }),
          ),
        ),
      { oldSubscription, newSubscription },
    );
  const devices = async () => (await admin.get("/api/v1/me/devices")).body.items;
  const [before] = await devices();
  const other = pushSubscriber(`${receiver.url}/other`).subscription;
  await replace(subscription, other);
  expect(await devices()).toEqual([
    { ...before, fingerprint: expect.not.stringMatching(before.fingerprint) },
  ]);
  await replace(other, subscription);

  await page.goto("/app/notifications");
  await press(page, "Turn off");
  await expect(sectionOf(page, "This device")).toContainText("Notifications are off here");
  expect((await admin.get("/api/v1/me/devices")).body.items).toEqual([]);
});

test("a checkpoint that came by push can be saved as it was signed", async ({ page, admin }) => {
  const checkpoint = (await admin.get("/api/v1/log/checkpoint")).body;
  await page.goto(`/app/notifications#${new URLSearchParams({ checkpoint })}`);
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "Save as a file" }).click(),
  ]);
  expect(readFileSync(await download.path(), "utf8")).toBe(checkpoint);
});

test("an auditor sees the channels and can change none, and a failed load is not shown as empty", async ({
  page,
  context,
  admin,
  addMember,
  receiver,
}) => {
  await admin.post("/api/v1/channels", { type: "webhook", url: receiver.url, name: "Pager" });
  await context.addCookies([(await addMember("auditor")).cookie]);
  await page.route("**/api/v1/deliveries*", (route) => route.abort());
  await page.goto("/app/notifications");
  await expect(sectionOf(page, "Channels")).toContainText("Pager");
  await expect(sectionOf(page, "Channels").getByRole("button")).toHaveCount(0);
  await expect(page.getByText("Cannot load the history")).toBeVisible();
});

for (const [screen, options] of Object.entries({
  "desktop, light": {},
  "phone, dark": { ...PHONE, colorScheme: "dark" },
})) {
  test.describe(screen, () => {
    test.use(options);

    test("the page and its dialogs pass axe, and none scrolls sideways", async ({
      page,
      admin,
      mailbox,
      receiver,
      hold,
    }) => {
      await standInForPushService(page, pushSubscriber(receiver.url).subscription);
      await page.goto("/app/notifications");
      await page.getByText("No channels yet").waitFor();
      await admin.post("/api/v1/channels", { type: "push" });
      await press(page, "Notify this device");
      await page.getByText("Notified since").waitFor();
      await admin.post("/api/v1/channels", { ...mailbox.channel, daily_checkpoint: true });
      await admin.post("/api/v1/channels", {
        type: "slack",
        name: "#approvals",
        url: new URL("/archived", receiver.url).href,
        include_command: true,
      });
      await admin.post("/api/v1/channels", {
        type: "webhook",
        name: "Pager",
        url: new URL("/down", receiver.url).href,
      });
      await hold("dropdb orders");
      await page.getByText("Retrying", { exact: true }).waitFor();
      await expect(page.getByText("Failing")).toHaveCount(2);
      await expectSound(page, "channels");
      await page
        .getByRole("heading", { name: "Delivery history" })
        .evaluate((heading) => heading.scrollIntoView());
      await expectSound(page, "history");
      await press(page, "Add a channel");
      await press(page.getByRole("dialog"), /^Slack app/);
      await expectSound(page, "slack");
      await press(page, "Cancel");
      await press(
        sectionOf(page, "Channels").getByRole("listitem").filter({ hasText: mailbox.channel.from }),
        "Edit",
      );
      await page.getByLabel("Security").selectOption("starttls");
      await page.getByLabel("The server needs a login").check();
      await expectSound(page, "mail");
    });
  });
}
