import { z } from "zod";
import { basedOnField } from "./based-on";
import { email, newPassword, teamName, typedText } from "./fields";
import { limits } from "./limits";
import { roles, signInMethods, tokenScopes } from "./permissions";

const text = z.string();
const role = z.enum(roles);
const base64Url = z.base64url().min(1);

/** What a member has to sign in with. `sso` is a link to any provider, past or present. */
const signInWays = z.object({ password: z.boolean(), sso: z.boolean(), passkeys: z.int() });

export const memberItem = z.object({
  id: text,
  email: text,
  role,
  teams: z.array(text),
  joined_at: text,
});
export const listedMember = memberItem.extend({ sign_in: signInWays });
export const roleBody = z.strictObject({ role, ...basedOnField });

export const teamItem = z.object({ name: text, members: z.int() });
export const teamBody = z.strictObject({ name: teamName });
export const teamList = z
  .array(teamName)
  .max(limits.ruleValues)
  .transform((names) => [...new Set(names)].sort());
export const memberTeamsBody = z.strictObject({ teams: teamList, ...basedOnField });

/** WebAuthn's own JSON, which a browser takes as it is. */
export const passkeyOptions = z.looseObject({ challenge: text });
export const newPasskeyOptions = passkeyOptions.extend({
  rp: z.object({ id: text.optional(), name: text }),
  user: z.object({ id: text, name: text, displayName: text }),
  pubKeyCredParams: z.array(z.object({ type: z.literal("public-key"), alg: z.int() })),
});
export const newPasskeyBody = z.strictObject({
  name: typedText(limits.nameCharacters).trim(),
  challenge: base64Url,
  client_data_json: base64Url,
  attestation_object: base64Url,
});
export const passkeyItem = z.object({
  id: text,
  name: text,
  created_at: text,
  last_used_at: text.nullable(),
});

export const newInvitationBody = z.strictObject({ email, role });
export const newInvitation = z.object({ id: text, token: text, url: text, expires_at: text });
export const invitationItem = z.object({ id: text, email: text, role, expires_at: text });
export const linkBody = z.strictObject({ token: text });
export const acceptInvitationBody = linkBody.extend({ password: newPassword });
export const setUpBody = acceptInvitationBody.extend({ email });

export const passwordBody = z.strictObject({ current_password: text, new_password: newPassword });

export const sessionItem = z.object({
  id: text,
  current: z.boolean(),
  method: z.enum(signInMethods),
  user_agent: text,
  address: text,
  created_at: text,
  last_seen_at: text,
});

export const newApiTokenBody = z.strictObject({
  name: typedText(limits.nameCharacters).trim(),
  scopes: z.array(z.enum(tokenScopes)).min(1),
  expires_in_days: z.int().min(1).max(limits.apiTokenDays).default(30),
});
export const newApiToken = z.object({ id: text, token: text, expires_at: text });
export const apiTokenItem = z.object({
  id: text,
  name: text,
  scopes: z.array(text),
  token_stub: text,
  created_at: text,
  expires_at: text,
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
