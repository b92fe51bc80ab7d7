export const roles = ["admin", "reviewer", "auditor", "developer"] as const;
export type Role = (typeof roles)[number];

export const tokenScopes = ["read", "export", "deny", "approve", "tasks"] as const;
export type TokenScope = (typeof tokenScopes)[number];

export const signInMethods = ["password", "sso", "passkey_sign_in"] as const;
export type SignInMethod = (typeof signInMethods)[number];

interface Grant {
  roles: readonly Role[];
  /**
   * The scopes with any of which an API token may do it too. With none it takes a session, since an
   * agent can read a token.
   */
  scopes?: TokenScope[];
  /** Completes "may not …". */
  what: string;
}

const deciders: Role[] = ["admin", "reviewer"];
const readers: Role[] = [...deciders, "auditor"];

export const permissions = {
  read: { roles: readers, scopes: ["read"], what: "read more than its own holds" },
  /** A route with it narrows its answer for whoever lacks `read`. */
  read_own: { roles, scopes: ["read"], what: "read the portal" },
  export: { roles: readers, scopes: ["export"], what: "export attestations" },
  reveal: { roles, what: "reveal masked secrets" },
  manage_own_account: { roles, what: "manage this account" },
  /** Enough to reach a route that then checks `deny` or `approve`. */
  decide: { roles: deciders, scopes: ["deny", "approve"], what: "decide holds" },
  sign_decisions: { roles: deciders, what: "sign decisions with a passkey" },
  deny: { roles: deciders, scopes: ["deny"], what: "decide holds" },
  /** A token also needs an approval rule that lets it. */
  approve: { roles: deciders, scopes: ["approve"], what: "approve holds" },
  /** A developer may revoke only what their own agent has. */
  revoke_grants: { roles: [...deciders, "developer"], scopes: ["deny"], what: "revoke grants" },
  comment: { roles: deciders, what: "comment on holds" },
  submit_tasks: { roles: [...deciders, "developer"], scopes: ["tasks"], what: "submit tasks" },
  read_own_tasks: { roles, scopes: ["read", "tasks"], what: "read tasks" },
  connect_own_agents: { roles: [...deciders, "developer"], what: "connect or disconnect agents" },
  manage_gates: { roles: ["admin"], what: "manage gates or other people's agents" },
  manage_members: { roles: ["admin"], what: "manage members" },
  manage_rules: { roles: ["admin"], what: "manage approval rules" },
  manage_policy: { roles: ["admin"], what: "change the policy, or try a draft of it" },
  pause: { roles: ["admin"], what: "pause or resume agents" },
  stop_sessions: { roles: deciders, what: "stop or resume an agent's session" },
  manage_channels: { roles: ["admin"], what: "manage notifications" },
  erase: { roles: ["admin"], what: "erase commands" },
  manage_log: { roles: ["admin"], what: "manage the log" },
} satisfies Record<string, Grant>;

export type Permission = keyof typeof permissions;

export function grantOf(permission: Permission): Grant {
  return permissions[permission];
}

export function roleMay(role: Role, permission: Permission): boolean {
  return grantOf(permission).roles.includes(role);
}

/** A member who has proved who they are, and how. */
export interface Person {
  id: string;
  email: string;
  role: Role;
  teams: string[];
  via:
    | { kind: "session"; id: string; method: SignInMethod }
    | { kind: "api_token"; id: string; scopes: string[] }
    /** `id` is the channel whose button was pressed. */
    | { kind: "chat"; id: string; scopes: string[]; workspace: string; user: string };
}

/** The id to filter by, for a person who may see only what is theirs. */
export function onlyOwn({ id, role }: Pick<Person, "id" | "role">): string | undefined {
  return roleMay(role, "read") ? undefined : id;
}
