// Single sign-on's names and words. It has no schemas, so that the pages need not load them.

export const SSO_PROVIDER = "sso";
export const SSO_CALLBACK_PATH = `/api/auth/callback/${SSO_PROVIDER}`;
export const SSO_DEFAULTS = { scopes: "openid email profile", groups_claim: "groups" };

/**
 * Why a single sign-on was refused. Only the code travels in the URL, so a crafted link cannot put
 * words on the page.
 */
export const ssoFailures = {
  sso_off: "Single sign-on was turned off or changed while you were signing in. Try again.",
  sso_no_email:
    "Your identity provider gave no email address for you. An admin can check the scopes on the Single sign-on page.",
  sso_unverified:
    "Your identity provider has not verified your email address. Verify it there, or sign in another way and link your account on the Account page.",
  sso_other_link:
    "Your member here is linked to a different account at an identity provider. Use that one, or ask an admin to remove you and invite you again.",
  sso_taken: "That account at the identity provider is already linked to another member.",
  sso_no_role:
    "None of your groups gives access to this portal, and you have no invitation. Ask an admin.",
  sso_lost_role:
    "None of your groups gives access to this portal any more, so your access has ended. Ask an admin.",
  sso_removed: "An admin removed you from this portal. You need a new invitation to come back.",
  sso_no_groups:
    "Your identity provider sent no groups for you, so you were not signed in and nothing was changed. An admin can check the groups claim and the scopes on the Single sign-on page, and that you are in a group.",
  sso_bad_groups:
    "Your identity provider did not send your groups as a list, perhaps because you have too many. Nothing was changed. Ask an admin.",
  sso_not_recorded:
    "Your sign-in would change your membership, and the log cannot record that just now. Ask an admin.",
};

export type SsoFailure = keyof typeof ssoFailures;
