import { z } from "zod";
import { basedOnField } from "./based-on";
import { httpUrl, label, typedText } from "./fields";
import { limits } from "./limits";
import { teamList } from "./people-api";
import { roles } from "./permissions";
import { SSO_DEFAULTS } from "./sso";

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
    group: typedText(limits.idCharacters).trim().describe("The group, as the provider names it."),
    role: role.default(null).describe("The role that it gives, if any."),
    teams: teamList.default([]).describe("The teams that it gives."),
  })
  .refine(({ role, teams }) => role !== null || teams.length > 0, {
    error: "must give a role or a team",
  });

export const ssoBody = z.strictObject({
  issuer: providerUrl
    .refine((url) => !/[?#]/.test(url), { error: "must have no query or fragment" })
    .refine((url) => !url.endsWith("/.well-known/openid-configuration"), {
      error: "must be only the part before /.well-known/openid-configuration",
    })
    .describe("The OpenID Connect provider's issuer URL."),
  client_id: typedText(limits.idCharacters)
    .trim()
    .describe("This portal's client id at the provider."),
  client_secret: label.min(1).optional().describe("Left out, it stays as it is."),
  scopes: label
    .trim()
    .regex(/^[!#-[\]-~]+( [!#-[\]-~]+)*$/, { error: "must be words with one space between them" })
    .refine((scopes) => scopes.split(" ").includes("openid"), { error: "must include openid" })
    .default(SSO_DEFAULTS.scopes)
    .describe("The scopes to ask for, with spaces between them."),
  groups_claim: typedText(limits.idCharacters)
    .trim()
    .default(SSO_DEFAULTS.groups_claim)
    .describe("The claim that lists a person's groups."),
  groups: z
    .array(mappingBody)
    .max(limits.ruleValues)
    .refine((mappings) => new Set(mappings.map(({ group }) => group)).size === mappings.length, {
      error: "must name each group once",
    })
    .default([])
    .describe("What each of the provider's groups gives here."),
  required: z
    .boolean()
    .default(false)
    .describe("If true, neither a password nor a passkey signs anyone in."),
  ...basedOnField,
});

const ssoSettings = z.object({
  issuer: text.describe("The OpenID Connect provider's issuer URL."),
  client_id: text.describe("This portal's client id at the provider."),
  scopes: text.describe("The scopes that are asked for, with spaces between them."),
  groups_claim: text.describe("The claim that lists a person's groups."),
  groups: z
    .array(
      z.object({
        group: text.describe("The group, as the provider names it."),
        role: role.describe("The role that it gives, if any."),
        teams: z.array(text).describe("The teams that it gives."),
      }),
    )
    .describe("What each of the provider's groups gives here."),
  required: z.boolean().describe("Whether members must sign in through the provider."),
});

export const ssoState = z.object({
  redirect_uri: text.describe("The address to register at the provider."),
  settings: ssoSettings.nullable().describe("Null while single sign-on is off."),
  signed_in_by_sso: z
    .boolean()
    .describe("Whether the caller signed in through the provider in `settings`."),
});

export const ownSignIn = z.object({
  password: z.boolean().describe("Whether the caller has a password."),
  passkey_problem: text
    .nullable()
    .describe("Why passkeys cannot work at this portal's address, or null if they can."),
  sso: z
    .object({
      issuer: text.describe("The provider's issuer URL."),
      linked: z.boolean().describe("Whether the caller is linked to an account there."),
      required: z.boolean().describe("Whether members must sign in through the provider."),
    })
    .nullable()
    .describe("Null while there is no identity provider."),
});

export type SsoBody = z.infer<typeof ssoBody>;
export type SsoSettings = z.infer<typeof ssoSettings>;
export type SsoState = z.infer<typeof ssoState>;
export type OwnSignIn = z.infer<typeof ownSignIn>;
