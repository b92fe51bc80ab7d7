// Shows pushes, and nothing else. It caches no page, since a stale inbox would look like an empty one.
const INBOX = "/app/holds";

self.addEventListener("install", () => self.skipWaiting());
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));

// Browsers end the subscription of a site whose push shows nothing, so even one that cannot be read is shown.
self.addEventListener("push", (event) => {
  const {
    title = "Holdpoint",
    body = "A hold may be waiting.",
    path = INBOX,
    tag,
  } = contentOf(event);
  event.waitUntil(
    self.registration.showNotification(title, {
      body,
      tag,
      data: { path },
      icon: "/icons/round-192.png",
      badge: "/icons/badge-96.png",
    }),
  );
});

self.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(show(event.notification.data?.path ?? INBOX));
});

function contentOf(event) {
  try {
    return event.data.json() ?? {};
  } catch {
    return {};
  }
}

/** A window that shows something else is left alone, since it may hold a half-written reason. */
async function show(path) {
  const wanted = new URL(path, self.location.origin);
  const url = wanted.origin === self.location.origin ? wanted.href : INBOX;
  const open = (await self.clients.matchAll({ type: "window" })).find(
    (client) => client.url === url,
  );
  await (open ? open.focus() : self.clients.openWindow(url));
}
