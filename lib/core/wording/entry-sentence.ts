import { counted, listed } from "@/lib/core/base/numbers";
import { RULES } from "@/lib/core/protocol/base-pack";
import type { EndCause, Entry, EntryData, EntryType } from "@/lib/core/protocol/entries";
import { actionSentence, visibleLine } from "./action-sentence";
import { demandWords } from "./approval-words";
import { refusalWords } from "./rule-words";

interface Names {
  actor: string;
  /** The entry's gate, by name. */
  gate: string;
}

type Sentences = { [Type in EntryType]: (data: EntryData<Type>, names: Names) => string };

const CAUSES: Record<EndCause, string> = {
  requested: "",
  member_removed: ", because a member was removed",
  role_changed: ", because a member's role changed",
  gate_revoked: ", because the gate was revoked",
  gate_rotated: ", because the gate's secrets were rotated",
  replaced: ", because a newer one replaced it",
  clock: ", because the portal's clock was set back",
  restore: ", because a restore may have revived it",
};

const VERDICTS = { allow: "allowed", deny: "denied", require_approval: "held" };

const sentences: Sentences = {
  "log.created": ({ origin }) => `The log ${origin} was begun.`,
  "log.restore_acknowledged": ({ reason }, { actor }) =>
    `${actor} acknowledged that the database was restored from a backup: “${reason}”`,
  "log.clock_set_back": ({ from, to }) => `The portal's clock was set back from ${from} to ${to}.`,
  "log.key_rotated": ({ reason }, { actor }) =>
    `${actor} replaced the key that signs the log: “${reason}”`,

  "organisation.named": ({ name }, { actor }) => `${actor} named the organisation “${name}”.`,
  "policy.published": ({ version, note }, { actor }) =>
    `${actor} published version ${version} of the policy${note ? `: “${note}”` : "."}`,
  "task_phrases.set": ({ blocked, needs_review }, { actor }) =>
    `${actor} set ${counted(blocked.length, "phrase")} to block a task, and ${needs_review.length} to ask for its review.`,
  "agents.paused": (data, names) =>
    `${names.actor} ${data.session === null ? "paused" : "stopped"} ${paused(data, names)}: “${data.reason}”`,
  "agents.resumed": (data, names) =>
    `${names.actor} resumed ${paused(data, names)}: “${data.reason}”`,
  "approval_rule.saved": ({ rule }, { actor }) =>
    `${actor} saved the approval rule “${rule.name}”: ${demandWords(rule)}`,
  "approval_rule.removed": ({ name }, { actor }) => `${actor} removed the approval rule “${name}”.`,
  "channel.saved": ({ name, type, destination, include_command }, { actor }) =>
    `${actor} saved the ${type} channel “${name}”, to ${destination}${include_command ? ", with commands" : ""}.`,
  "channel.removed": ({ name }, { actor }) => `${actor} removed the channel “${name}”.`,
  "retention.set": ({ days }, { actor }) =>
    `${actor} set commands to be ${days === null ? "kept until someone erases them" : `erased after ${counted(days, "day")}`}.`,
  "envelopes.erased": ({ entries, attestations, reason }, { actor }) =>
    `${actor} erased the ${entries.length === 1 ? `command of entry ${entries[0]}` : `commands of ${counted(entries.length, "entry", "entries")}`}` +
    `${attestations.length > 0 ? `, and ${counted(attestations.length, "stored export")}` : ""}${reason ? `: “${reason}”` : ", whose time to be kept was over."}`,

  "attestation.requested": ({ from, to, include_secrets }, { actor }) =>
    `${actor} asked for an export of ${from.slice(0, 16).replace("T", " ")} to ${to.slice(0, 16).replace("T", " ")} UTC${include_secrets ? ", with secrets" : ""}.`,
  "attestation.exported": ({ sha256 }) =>
    `The portal signed an export, whose SHA-256 starts with ${sha256.slice(0, 12)}.`,
  "attestation.scheduled": ({ time_zone }, { actor }) =>
    `${actor} ${time_zone ? `scheduled an export of each month in ${time_zone}` : "stopped the monthly exports"}.`,
  "finding.responded": ({ finding, response }, { actor }) =>
    `${actor} responded to the finding ${finding}: “${response}”`,

  "invitation.created": ({ email, role }, { actor }) => `${actor} invited ${email} as ${role}.`,
  "invitation.withdrawn": ({ email, cause }, { actor }) =>
    `${actor} withdrew the invitation of ${email}${CAUSES[cause]}.`,
  "member.joined": ({ member, role, via }) =>
    `${member.email} joined as ${role}, ${{ settings: "from the server's settings", setup_link: "by the set-up link", invitation: "by invitation", sso: "by single sign-on" }[via]}.`,
  "member.role_changed": ({ member, from, to }, { actor }) =>
    `${actor} changed the role of ${member.email} from ${from} to ${to}.`,
  "member.teams_changed": ({ member, to }, { actor }) =>
    `${actor} put ${member.email} in ${to.length === 0 ? "no team" : listed(to, "and")}.`,
  "member.sso_linked": ({ member, issuer }) =>
    `${member.email} was linked to an account at ${issuer}.`,
  "member.password_reset": ({ member }) =>
    `The password of ${member.email} was reset from the server's command line.`,
  "member.password_changed": ({ member }) => `${member.email} changed their password.`,
  "member.removed": ({ member, role }, { actor }) =>
    `${actor} removed the ${role} ${member.email}.`,
  "team.created": ({ team }, { actor }) => `${actor} created the team ${team}.`,
  "team.removed": ({ team }, { actor }) => `${actor} removed the team ${team}.`,
  "sso.configured": ({ issuer, required }, { actor }) =>
    `${actor} saved the settings of single sign-on through ${issuer}, which is ${required ? "required" : "optional"}.`,
  "sso.removed": (_data, { actor }) => `${actor} turned single sign-on off.`,
  "passkey.enrolled": ({ member, name }) => `${member.email} enrolled the passkey “${name}”.`,
  "passkey.removed": ({ member, name, cause }, { actor }) =>
    `${actor} removed the passkey “${name}” of ${member.email}${CAUSES[cause]}.`,
  "api_token.created": ({ member, name, scopes }) =>
    `${member.email} made the API token “${name}”, which may ${scopes.join(" and ")}.`,
  "api_token.revoked": ({ member, name, cause }, { actor }) =>
    `${actor} revoked the API token “${name}” of ${member.email}${CAUSES[cause]}.`,

  "gate.registered": ({ name, environment }, { actor }) =>
    `${actor} registered the gate “${name}”${environment ? ` for ${environment}` : ""}.`,
  "gate.mode_set": ({ name, mode, reason }, { actor }) =>
    `${actor} ${mode === "observe" ? `put the gate “${name}” in observe mode, which allows everything` : `had the policy enforced for the gate “${name}”`}: “${reason}”`,
  "gate.rotated": ({ name }, { actor }) => `${actor} rotated the secrets of the gate “${name}”.`,
  "gate.revoked": ({ name }, { actor }) => `${actor} revoked the gate “${name}”.`,
  "registration_token.created": ({ member, purpose }, { actor, gate }) =>
    `${actor} made a one-time token to connect ${purpose === "gate" ? `the host of ${gate}` : `an agent of ${member.email} to ${gate}`}.`,
  "registration_token.withdrawn": ({ cause }, { actor, gate }) =>
    `${actor} withdrew a one-time token of ${gate}${CAUSES[cause]}.`,
  "agent.connected": ({ member, purpose }, { gate }) =>
    purpose === "gate"
      ? `A one-time token of ${member.email} fetched the secrets of ${gate}.`
      : `An agent of ${member.email} connected to ${gate}.`,
  "agent.revoked": ({ member, cause }, { actor, gate }) =>
    `${actor} disconnected an agent of ${member.email} from ${gate}${CAUSES[cause]}.`,

  "hold.opened": ({ reported, engine, task, reading }, { gate }) => {
    if (task) return `The task gate opened a hold for ${task.id}.`;
    const opened = engine ? `The engine opened a hold for ${gate}` : `${gate} held an action`;
    const remark = reading ? ` Its command is riskier than described. ${reading.why}` : "";
    return `${opened}: ${actionSentence(reported)}.${remark}`;
  },
  "hold.voted": (vote) => voteSentence(vote, "voted to approve"),
  "hold.decided": (vote) =>
    voteSentence(
      vote,
      vote.decision === "deny"
        ? "denied"
        : vote.approvers.length > 1
          ? `gave the last of ${vote.approvers.length} approvals to`
          : "approved",
    ),
  "hold.commented": ({ hold_id, comment }, { actor }) =>
    `${actor} commented on ${hold(hold_id)}: “${comment}”`,
  "hold.reminded": ({ hold_id, teams }) =>
    `A reminder of ${hold(hold_id)} came due${teams.length > 0 ? `, for ${listed(teams, "and")}` : ""}.`,
  "hold.expired": ({ hold_id }) =>
    `Nobody decided ${hold(hold_id)} before its deadline, so it expired.`,
  "hold.withdrawn": (data, names) => ending(data, names, `withdrew ${hold(data.hold_id)}`),
  "hold.voided": (data, names) =>
    ending(data, names, `voided the unused approval of ${hold(data.hold_id)}`),
  "hold.resolved_at_gate": ({ hold_id, reported }, { gate }) =>
    `${gate} reported that ${hold(hold_id)} was ${claim(reported)} there, outside the portal.`,
  "hold.spent": ({ hold_id, reported }, { gate }) =>
    `${reported ? `${gate} reported using` : "The engine allowed the action, which used up"} the approval of ${hold(hold_id)}.`,
  "hold.acknowledged": ({ hold_id, reported: { outcome, reason } }, { gate }) =>
    `${gate} reported that its engine ${outcome} the decision on ${hold(hold_id)}${reason ? `: “${reason}”` : "."}`,
  "hold.secrets_revealed": ({ hold_id }, { actor }) =>
    `${actor} revealed the masked secrets of ${hold(hold_id)}.`,

  "decision.made": ({ action, verdict, rule, reason, observed, policy }, { gate }) => {
    const how = observed
      ? `in observe mode, which ${observed.rule} would have ${VERDICTS[observed.verdict]}`
      : `by ${rule}`;
    if (rule === RULES.validation) {
      return `For ${gate}, the engine denied a resubmission, because ${refusalWords(reason)}: ${actionSentence(action)}.`;
    }
    return `For ${gate}, the engine ${VERDICTS[verdict]} an action ${how} under policy ${policy}: ${actionSentence(action)}.`;
  },
  "decision.received": ({ reported }, { gate }) =>
    `${gate} reported that it ${VERDICTS[reported.verdict]} an action: ${actionSentence(reported)}.`,
  "decision.amended": ({ decision_id, reported }, { gate }) =>
    `${gate} added to decision ${short(decision_id)} that its hold was ${reported.hold ? claim(reported.hold) : "resolved"}.`,
  "decision.conflicted": ({ decision_id }, { gate }) =>
    `${gate} sent decision ${short(decision_id)} again with different facts. The first record stands.`,

  "task.screened": ({ task, status, matched, requester }, { gate }) =>
    `The task gate gave ${task}, from ${requester?.email ?? gate}, the status ${status}${matched[0] ? ` by ${matched[0].rule}` : ""}.`,
  "task.planned": ({ task, no_plan }) =>
    no_plan
      ? `There is no plan for ${task} (${no_plan}).`
      : `A model wrote a simulated plan for ${task}.`,
};

/** What an entry says, for someone who will never read JSON. */
export function entrySentence(entry: Entry, gateNames: ReadonlyMap<string, string>): string {
  const gateId = "gate" in entry.data ? (entry.data.gate ?? "") : "";
  const gate = entry.actor.type === "gate" ? entry.actor.name : gateNames.get(gateId);
  const names = {
    actor:
      entry.actor.name ?? (entry.actor.type === "agent" ? "The agent's own machine" : "The portal"),
    gate: `“${gate ?? gateId}”`,
  };
  return visibleLine(
    (sentences[entry.type] as (data: Entry["data"], names: Names) => string)(entry.data, names),
  );
}

function ending(
  { cause, reason }: EntryData<"hold.withdrawn">,
  { actor, gate }: Names,
  deed: string,
): string {
  if (cause === "clock") return `The portal ${deed}, because its clock was set back.`;
  if (cause === "waiter_gone") {
    return `${actor} ${deed}, because the program that was waiting went silent for a minute.`;
  }
  if (cause === "superseded") {
    return `${actor} ${deed}, because its request was sent again after a pause.`;
  }
  if (cause === "gate") return `${gate} ${deed}${reason ? `: “${reason}”` : "."}`;
  return `${actor} ${deed} by ${{ restore: "acknowledging a restore", gate_revoked: `revoking ${gate}`, erasure: "erasing its command", pause: "pausing its agent" }[cause]}.`;
}

function paused({ gate, session }: EntryData<"agents.paused">, names: Names): string {
  return gate === null
    ? "all agents"
    : session === null
      ? `the agents of ${names.gate}`
      : `the session ${session} of ${names.gate}`;
}

function voteSentence(
  { hold_id, person, reason, authentication, requester_unknown }: EntryData<"hold.voted">,
  deed: string,
): string {
  const how =
    authentication === "api_token"
      ? " by API token"
      : authentication === "passkey"
        ? " with a passkey"
        : "";
  return `${person.email} ${deed} ${hold(hold_id)}${how}${requester_unknown ? ", its requester being unknown" : ""}: “${reason}”`;
}

function claim({ resolution, decided_by }: EntryData<"hold.resolved_at_gate">["reported"]): string {
  return `${resolution ?? "resolved"}${decided_by ? ` by ${decided_by.type === "agent" ? "the agent " : ""}${decided_by.id}` : ""}`;
}

function hold(id: string): string {
  return `hold ${short(id)}`;
}

function short(id: string): string {
  return /^[0-9a-f-]{20,}$/.test(id) ? id.slice(0, 8) : id;
}
