import { z } from "zod";
import { basedOnField } from "./based-on";
import { chatAccount } from "./chat-api";
import { email, newPassword, teamName, typedText } from "./fields";
import { limits } from "./limits";
import { roles, signInMethods, tokenScopes } from "./permissions";

const text = z.string();
const role = z
  .enum(roles)
  .describe(
    "An admin manages the portal, a reviewer decides, an " +
      "auditor reads, and a developer sees only their own.",
  );
const base64Url = z.base64url().min(1);

const signInWays = z.object({
  password: z.boolean().describe("Whether they have a password."),
  sso: z.boolean().describe("Whether they are linked to any identity provider, past or present."),
  passkeys: z.int().describe("How many passkeys they have."),
});

export const memberItem = z.object({
  id: text,
  email: text,
  role,
  teams: z.array(text).describe("The names of their teams."),
  joined_at: text.describe("When they became a member."),
});
export const listedMember = memberItem.extend({
  sign_in: signInWays.describe("What they have to sign in with."),
  chat: chatAccount.nullable().describe("The Slack account that decides as them."),
});
export const roleBody = z.strictObject({ role, ...basedOnField });

export const teamItem = z.object({
  name: text,
  members: z.int().describe("How many members it has."),
});
export const teamBody = z.strictObject({ name: teamName });
export const teamList = z
  .array(teamName)
  .max(limits.ruleValues)
  .transform((names) => [...new Set(names)].sort());
export const memberTeamsBody = z.strictObject({
  teams: teamList.describe("The names of all the teams that they are to be in."),
  ...basedOnField,
});

/** WebAuthn's own JSON, which a browser takes as it is. */
export const passkeyOptions = z.looseObject({
  challenge: text.describe("What the passkey signs, in base64url."),
});
export const newPasskeyOptions = passkeyOptions.extend({
  rp: z
    .object({ id: text.optional(), name: text })
    .describe("WebAuthn's relying party, which is this portal."),
  user: z
    .object({ id: text, name: text, displayName: text.describe("Their email.") })
    .describe("The caller, as the passkey will name them."),
  pubKeyCredParams: z
    .array(
      z.object({
        type: z.literal("public-key"),
        alg: z.int().describe("A COSE algorithm's number."),
      }),
    )
    .describe("The kinds of key that the portal takes."),
});
export const newPasskeyBody = z.strictObject({
  name: typedText(limits.nameCharacters).trim(),
  challenge: base64Url.describe("The `challenge` of the options."),
  client_data_json: base64Url.describe("WebAuthn's `clientDataJSON`."),
  attestation_object: base64Url.describe("WebAuthn's `attestationObject`."),
});
export const passkeyItem = z.object({
  id: text,
  name: text,
  created_at: text,
  last_used_at: text.nullable(),
});

export const newInvitationBody = z.strictObject({ email, role });
export const newInvitation = z.object({
  id: text,
  token: text.describe("The invitation's secret, which is shown only here."),
  url: text.describe("The link to send, with the token in it."),
  expires_at: text.describe("When the link stops working."),
});
export const invitationItem = z.object({
  id: text,
  email: text,
  role,
  expires_at: text.describe("When the link stops working."),
});
export const linkBody = z.strictObject({
  token: text.describe("What follows the `#` in the link."),
});
export const acceptInvitationBody = linkBody.extend({
  password: newPassword.describe("The password to sign in with."),
});
export const setUpBody = acceptInvitationBody.extend({ email });

export const passwordBody = z.strictObject({
  current_password: text.describe("The password that you have now."),
  new_password: newPassword.describe("The password that replaces it."),
});

export const sessionItem = z.object({
  id: text,
  current: z.boolean().describe("Whether it is the session of this request."),
  method: z.enum(signInMethods).describe("How it was signed in to."),
  user_agent: text.describe("The browser's `User-Agent`."),
  address: text.describe("The browser's IP address."),
  created_at: text,
  last_seen_at: text.describe("About when it was last used."),
});

export const newApiTokenBody = z.strictObject({
  name: typedText(limits.nameCharacters).trim(),
  scopes: z
    .array(z.enum(tokenScopes))
    .min(1)
    .describe(
      "What it may do, within your role. `approve` also " +
        "needs an approval rule that allows tokens.",
    ),
  expires_in_days: z
    .int()
    .min(1)
    .max(limits.apiTokenDays)
    .default(30)
    .describe("How long it works."),
});
export const newApiToken = z.object({
  id: text,
  token: text.describe("The API token, which is shown only here."),
  expires_at: text.describe("When it stops working."),
});
export const apiTokenItem = z.object({
  id: text,
  name: text,
  scopes: z.array(text).describe("What it may do, within your role."),
  token_stub: text.describe("Enough of the token to tell it from others."),
  created_at: text,
  expires_at: text.describe("When it stops working."),
  last_used_at: text.nullable(),
});

export type MemberItem = z.infer<typeof memberItem>;
export type ListedMember = z.infer<typeof listedMember>;
export type TeamItem = z.infer<typeof teamItem>;
export type NewPasskeyBody = z.infer<typeof newPasskeyBody>;
export type PasskeyItem = z.infer<typeof passkeyItem>;
export type NewInvitation = z.infer<typeof newInvitation>;
export type InvitationItem = z.infer<typeof invitationItem>;
export type SessionItem = z.infer<typeof sessionItem>;
export type NewApiTokenBody = z.infer<typeof newApiTokenBody>;
export type NewApiToken = z.infer<typeof newApiToken>;
export type ApiTokenItem = z.infer<typeof apiTokenItem>;
