import { counted, listed, number } from "@/lib/core/base/numbers";
import type { ApprovalRule } from "@/lib/core/protocol/approval-rule";
import type { Authentication } from "@/lib/core/protocol/entries";
import type { Verb } from "@/lib/core/protocol/normalise";

export const AUTHENTICATION_WORDS: Record<Authentication, string> = {
  passkey: "Signed with a passkey",
  passkey_sign_in: "Signed in with a passkey",
  sso: "Signed in by single sign-on",
  password: "Signed in with a password",
  api_token: "By API token",
  chat: "Through chat, in Slack",
};

export const VERB_NOUNS: Record<Verb, string> = {
  read: "read",
  create: "creation",
  update: "change",
  delete: "deletion",
  execute: "command",
  transact: "transaction",
  emit: "sending",
};

type Demands = Pick<
  ApprovalRule,
  | "teams"
  | "approvals"
  | "exclude_requester"
  | "require_passkey"
  | "allow_api_token"
  | "allow_chat"
  | "forbid_grants"
>;

export function demandWords({
  teams,
  approvals,
  exclude_requester,
  require_passkey,
  allow_api_token,
  allow_chat,
  forbid_grants,
}: Demands): string {
  const people = counted(approvals, "person", "people");
  const from = teams.length > 0 ? ` from ${listed(teams, "or")}` : "";
  const sentences = [`${people}${from} must approve${require_passkey ? " with a passkey" : ""}.`];
  if (exclude_requester) sentences.push("The requester may not approve.");
  if (allow_api_token) sentences.push("An API token may approve.");
  if (allow_chat) sentences.push("They may approve in Slack, if it can show the whole action.");
  if (forbid_grants) sentences.push("No grant may be given.");
  return sentences.join(" ");
}

export function matchWords(
  { gate, environment, verb, system, rule, min_count }: ApprovalRule["match"],
  gateName: (id: string) => string,
): string {
  const part = (words: string, values: string[]): string =>
    values.length > 0 ? ` ${words} ${listed(values, "or")}` : "";
  const size = min_count === null ? "" : ` of ${number(min_count)} or more items`;
  const nouns = verb.map((one) => VERB_NOUNS[one]);
  const gates = gate.map((id) => `“${gateName(id)}”`);
  return [
    `Any ${listed(nouns, "or") || "action"}${size}`,
    part("through", system),
    part("in", environment),
    part("from", gates),
    part("held under", rule),
  ].join("");
}
