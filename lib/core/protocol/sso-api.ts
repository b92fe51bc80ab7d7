import { z } from "zod";
import { basedOnField } from "./based-on";
import { httpUrl, label, typedText } from "./fields";
import { limits } from "./limits";
import { teamList } from "./people-api";
import { roles } from "./permissions";

export const SSO_PROVIDER = "sso";
export const SSO_CALLBACK_PATH = `/api/auth/callback/${SSO_PROVIDER}`;
export const SSO_DEFAULTS = { scopes: "openid email profile", groups_claim: "groups" };

const text = z.string();
const role = z.enum(roles).nullable();

/**
 * The client secret and people's tokens go there, so plain http is only for a provider on this
 * machine.
 */
export const providerUrl = httpUrl.refine(
  (url) => /^(https:\/\/|http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(\/|$))/.test(url),
  { error: "must start with https://, except on localhost" },
);

const mappingBody = z
  .strictObject({
    group: typedText(limits.idCharacters).trim(),
    role: role.default(null),
    teams: teamList.default([]),
  })
  .refine(({ role, teams }) => role !== null || teams.length > 0, {
    error: "must give a role or a team",
  });

export const ssoBody = z.strictObject({
  issuer: providerUrl
    .refine((url) => !/[?#]/.test(url), { error: "must have no query or fragment" })
    .refine((url) => !url.endsWith("/.well-known/openid-configuration"), {
      error: "must be only the part before /.well-known/openid-configuration",
    }),
  client_id: typedText(limits.idCharacters).trim(),
  /** Left out, it stays as it is. */
  client_secret: label.min(1).optional(),
  scopes: label
    .trim()
    .regex(/^[!#-[\]-~]+( [!#-[\]-~]+)*$/, { error: "must be words with one space between them" })
    .refine((scopes) => scopes.split(" ").includes("openid"), { error: "must include openid" })
    .default(SSO_DEFAULTS.scopes),
  groups_claim: typedText(limits.idCharacters).trim().default(SSO_DEFAULTS.groups_claim),
  groups: z
    .array(mappingBody)
    .max(limits.ruleValues)
    .refine((mappings) => new Set(mappings.map(({ group }) => group)).size === mappings.length, {
      error: "must name each group once",
    })
    .default([]),
  required: z.boolean().default(false),
  ...basedOnField,
});

const ssoSettings = z.object({
  issuer: text,
  client_id: text,
  scopes: text,
  groups_claim: text,
  groups: z.array(z.object({ group: text, role, teams: z.array(text) })),
  required: z.boolean(),
});

/** `signed_in_by_sso` is about the caller, and the provider in `settings`. */
export const ssoState = z.object({
  redirect_uri: text,
  settings: ssoSettings.nullable(),
  signed_in_by_sso: z.boolean(),
});

/** How the caller can sign in. `sso` is null while there is no provider. */
export const ownSignIn = z.object({
  password: z.boolean(),
  passkey_problem: text.nullable(),
  sso: z.object({ issuer: text, linked: z.boolean(), required: z.boolean() }).nullable(),
});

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
export type SsoBody = z.infer<typeof ssoBody>;
export type SsoSettings = z.infer<typeof ssoSettings>;
export type SsoState = z.infer<typeof ssoState>;
export type OwnSignIn = z.infer<typeof ownSignIn>;
