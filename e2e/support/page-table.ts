/**
 * Every page, by its folder in app/.
 * - `path` makes its address from what `populate` returned, where the folder is not enough.
 * - `full` and `empty` are words that it shows with and without data. A page about one thing has
 *   `missing` instead: an address of none, and what it says there.
 * - `reads` is false where the server sends the page whole, so that it has no loading or error
 *   state of its own.
 * - `dialogs` are the buttons that open one.
 */
export const PAGES = {
  "app/holds": {
    full: "Build machines",
    empty: "No gate is connected",
    missing: ["/app/holds?hold=none", "There is no such hold"],
    dialogs: ["Keys"],
  },
  "app/grants": { full: "See its uses", empty: "No grant is live", dialogs: ["Revoke"] },
  "app/grants/[id]": {
    path: ({ grant }) => `/app/grants/${grant.id}`,
    full: "Use 1",
    missing: ["/app/grants/none", "There is no such grant"],
  },
  "app/tasks": {
    full: "Waits for a person",
    empty: "No tasks yet",
    dialogs: ["Rules and phrases"],
  },
  "app/tasks/[id]": {
    path: ({ task }) => `/app/tasks/${task.id}`,
    full: "What set the status",
    missing: ["/app/tasks/none", "There is no such task"],
    dialogs: ["Erase the task"],
  },
  "app/decisions": { full: "Contradicts the portal’s record", empty: "No decisions yet" },
  "app/attest": {
    path: () => "/app/attest?entry=1&about=log",
    full: "Intact.",
    empty: "Nothing has been exported yet",
    dialogs: ["Export every month", "Name the organisation", "Declare a restore", "Rotate the key"],
  },
  "app/attest/[id]": {
    path: ({ report }) => `/app/attest/${report.id}`,
    full: "What to do",
    missing: ["/app/attest/none", "There is no such report"],
    dialogs: ["Log a response"],
  },
  "app/agents": { full: "Last call", empty: "No agent is connected", dialogs: ["Disconnect"] },
  "app/gates": {
    full: "Build machines",
    empty: "No gates yet",
    dialogs: ["Register a gate", "Pause all agents"],
  },
  "app/gates/connect": { full: "Type only a code", empty: "No gate takes codes" },
  "app/gates/[id]": {
    path: ({ gate }) => `/app/gates/${gate.id}`,
    full: "Disconnect",
    missing: ["/app/gates/none", "There is no such gate"],
    dialogs: ["Connect an agent", "Connect the gate’s machine", "Revoke gate"],
  },
  "app/gates/[id]/session": {
    path: ({ gate, session }) => `/app/gates/${gate.id}/session?id=${session}`,
    full: "Outbound sends",
    missing: ["/app/gates/none/session?id=none", "There is no such session"],
    dialogs: ["Stop the session"],
  },
  "app/members": {
    full: "newcomer@example.test",
    empty: "There are no teams",
    dialogs: ["Invite a member", "Teams", "Change role", "New team"],
  },
  "app/insights": { full: "Rules that ask most", empty: "No actions in this period" },
  "app/policy": { full: "Fired", empty: "The engine has decided nothing lately" },
  "app/approval-rules": {
    full: "Two for payments",
    empty: "No rules yet",
    dialogs: ["Add a rule"],
  },
  "app/notifications": {
    full: "New hold",
    empty: "No channels yet",
    dialogs: ["Add a channel", "Edit"],
  },
  "app/sso": {
    full: "site-reliability",
    empty: "None yet",
    dialogs: ["Edit the provider", "Edit groups"],
  },
  "app/retention": { full: "Personal data", empty: "Nothing has been erased", dialogs: ["Change"] },
  "app/account": {
    full: "Monthly export",
    empty: "You have no API tokens",
    dialogs: ["Change password", "Add a passkey", "New token"],
  },
  invite: {
    path: ({ invitation }) => invitation.url,
    full: "You are invited as developer",
    missing: ["/invite#unknown", "This invitation cannot be used"],
  },
  setup: { full: "This portal is already set up", reads: false },
  signin: {
    path: () => "/signin?error=sso_no_role",
    full: "Continue with single sign-on",
    empty: "Password",
    reads: false,
  },
};
