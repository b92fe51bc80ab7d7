// The reads of each screen, as [route, query, everyMs]. e2e/following.spec.ts checks them against a
// real browser.
const PENDING = [
  ["/api/v1/inbox", "status=pending"],
  ["/api/v1/grants", "limit=9", 30_000],
  ["/api/v1/gates"],
];

/** `tabs` is how many of 50 show it. The developers' inboxes are empty, and the others' are not. */
export const SCREENS = [
  {
    path: "/app/holds",
    role: "reviewer",
    tabs: 25,
    reads: [...PENDING, ["/api/v1/inbox/{id}"], ["/api/v1/me/reasons"]],
  },
  { path: "/app/holds", role: "developer", tabs: 12, reads: PENDING },
  {
    path: "/app/decisions",
    role: "reviewer",
    tabs: 5,
    reads: [["/api/v1/decisions", "rows=actions"], ["/api/v1/gates"]],
  },
  {
    path: "/app/gates",
    role: "admin",
    tabs: 2,
    reads: [
      ["/api/v1/gates", "", 2000],
      ["/api/v1/refusals", "", 2000],
    ],
  },
  {
    path: "/app/agents",
    role: "admin",
    tabs: 2,
    reads: [["/api/v1/agents", "", 5000], ["/api/v1/gates"]],
  },
  {
    path: "/app/policy",
    role: "admin",
    tabs: 2,
    reads: [["/api/v1/policy"], ["/api/v1/policy/versions"], ["/api/v1/gates"]],
  },
  {
    path: "/app/members",
    role: "admin",
    tabs: 2,
    reads: [["/api/v1/members"], ["/api/v1/invitations"], ["/api/v1/teams"], ["/api/v1/sso"]],
  },
];

export function urlOfRead([route, query], holdId) {
  return route.replace("{id}", holdId) + (query ? `?${query}` : "");
}
