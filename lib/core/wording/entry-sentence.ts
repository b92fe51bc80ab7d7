import { counted, listed } from "@/lib/core/base/numbers";
import { RULES } from "@/lib/core/protocol/base-pack";
import type { EndCause, Entry, EntryData, EntryType } from "@/lib/core/protocol/entries";
import { type ActionFacts, actionSentence, visibleLine } from "./action-sentence";
import { demandWords } from "./approval-words";
import { askedBy, claimOf } from "./connect-words";
import { hookChangeSentence, surveySentence } from "./coverage-words";
import { grantEndingWords } from "./grant-ending";
import { resultEntrySentence } from "./result-words";
import { refusalWords } from "./rule-words";

interface Names {
  actor: string;
  /** The entry's gate, by name. */
  gate: string;
  /** What the entry's action does. */
  does(facts: ActionFacts): string;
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

const WAYS_IN = {
  settings: "from the server's settings",
  setup_link: "by the set-up link",
  invitation: "by invitation",
  sso: "by single sign-on",
};

/** Only these ways to authenticate are worth a mention beside a vote. */
const VOTED_WITH: Partial<Record<EntryData<"hold.voted">["authentication"], string>> = {
  api_token: " by API token",
  passkey: " with a passkey",
  chat: " through chat",
};

const sentences: Sentences = {
  "log.created": ({ origin }) => `The log ${origin} was begun.`,
  "log.restore_acknowledged": ({ reason }, { actor }) =>
    `${actor} acknowledged that the database was restored from a backup: “${reason}”`,
  "log.check_failed": ({ detail }) => `The check of the whole log failed${because(detail)}`,
  "log.clock_set_back": ({ from, to }) => `The portal's clock was set back from ${from} to ${to}.`,
  "log.key_rotated": ({ reason }, { actor }) =>
    `${actor} replaced the key that signs the log: “${reason}”`,

  "organisation.named": ({ name }, { actor }) => `${actor} named the organisation “${name}”.`,
  "policy.published": ({ version, note }, { actor }) =>
    `${actor} published version ${version} of the policy${because(note)}`,
  "task_phrases.set": ({ blocked, needs_review }, { actor }) =>
    `${actor} set ${counted(blocked.length, "phrase")} to block a task, and ${needs_review.length} to ask for its review.`,
  "agents.paused": (data, names) => {
    const verb = data.session === null ? "paused" : "stopped";
    return `${names.actor} ${verb} ${paused(data, names)}: “${data.reason}”`;
  },
  "agents.resumed": (data, names) =>
    `${names.actor} resumed ${paused(data, names)}: “${data.reason}”`,
  "approval_rule.saved": ({ rule }, { actor }) =>
    `${actor} saved the approval rule “${rule.name}”: ${demandWords(rule)}`,
  "approval_rule.removed": ({ name }, { actor }) => `${actor} removed the approval rule “${name}”.`,
  "channel.saved": ({ name, type, destination, include_command }, { actor }) =>
    `${actor} saved the ${type} channel “${name}”, ` +
    `to ${destination}${include_command ? ", with commands" : ""}.`,
  "channel.removed": ({ name }, { actor }) => `${actor} removed the channel “${name}”.`,
  "retention.set": ({ days }, { actor }) =>
    days === null
      ? `${actor} set commands to be kept until someone erases them.`
      : `${actor} set commands to be erased after ${counted(days, "day")}.`,
  "envelopes.erased": ({ entries, attestations, reason }, { actor }) => {
    const commands =
      entries.length === 1
        ? `command of entry ${entries[0]}`
        : `commands of ${counted(entries.length, "entry", "entries")}`;
    const exports =
      attestations.length > 0 ? `, and ${counted(attestations.length, "stored export")}` : "";
    const why = reason ? `: “${reason}”` : ", whose time to be kept was over.";
    return `${actor} erased the ${commands}${exports}${why}`;
  },

  "attestation.requested": ({ from, to, include_secrets }, { actor }) => {
    const period = `${toTheMinute(from)} to ${toTheMinute(to)} UTC`;
    return `${actor} asked for an export of ${period}${include_secrets ? ", with secrets" : ""}.`;
  },
  "attestation.exported": ({ sha256 }) =>
    `The portal signed an export, whose SHA-256 starts with ${sha256.slice(0, 12)}.`,
  "attestation.scheduled": ({ time_zone }, { actor }) =>
    time_zone
      ? `${actor} scheduled an export of each month in ${time_zone}.`
      : `${actor} stopped the monthly exports.`,
  "finding.responded": ({ finding, response }, { actor }) =>
    `${actor} responded to the finding ${finding}: “${response}”`,

  "invitation.created": ({ email, role }, { actor }) => `${actor} invited ${email} as ${role}.`,
  "invitation.withdrawn": ({ email, cause }, { actor }) =>
    `${actor} withdrew the invitation of ${email}${CAUSES[cause]}.`,
  "member.joined": ({ member, role, via }) => `${member.email} joined as ${role}, ${WAYS_IN[via]}.`,
  "member.role_changed": ({ member, from, to }, { actor }) =>
    `${actor} changed the role of ${member.email} from ${from} to ${to}.`,
  "member.teams_changed": ({ member, to }, { actor }) =>
    `${actor} put ${member.email} in ${to.length === 0 ? "no team" : listed(to, "and")}.`,
  "member.sso_linked": ({ member, issuer }) =>
    `${member.email} was linked to an account at ${issuer}.`,
  "member.chat_linked": ({ member, name, user, workspace }) =>
    `${member.email} linked the Slack account “${name}”, ${user} in ${workspace}.`,
  "member.chat_unlinked": ({ member, name, cause }, { actor }) =>
    `${actor} unlinked the Slack account “${name}” of ${member.email}${CAUSES[cause]}.`,
  "member.password_reset": ({ member }) =>
    `The password of ${member.email} was reset from the server's command line.`,
  "member.password_changed": ({ member }) => `${member.email} changed their password.`,
  "member.removed": ({ member, role }, { actor }) =>
    `${actor} removed the ${role} ${member.email}.`,
  "team.created": ({ team }, { actor }) => `${actor} created the team ${team}.`,
  "team.removed": ({ team }, { actor }) => `${actor} removed the team ${team}.`,
  "sso.configured": ({ issuer, required }, { actor }) =>
    `${actor} saved the settings of single sign-on through ${issuer}, ` +
    `which is ${required ? "required" : "optional"}.`,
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
    mode === "observe"
      ? `${actor} put the gate “${name}” in observe mode, which allows everything: “${reason}”`
      : `${actor} had the policy enforced for the gate “${name}”: “${reason}”`,
  "gate.fail_mode_set": ({ name, fail_mode, reason }, { actor }) =>
    fail_mode === null
      ? `${actor} left the fail mode of the gate “${name}” to its machines: “${reason}”`
      : `${actor} set the fail mode of the gate “${name}” to ${fail_mode}: “${reason}”`,
  "gate.codes_set": ({ name, enabled }, { actor }) =>
    `${actor} turned connecting by a code ${enabled ? "on" : "off"} for the gate “${name}”.`,
  "gate.rotated": ({ name }, { actor }) => `${actor} rotated the secrets of the gate “${name}”.`,
  "gate.revoked": ({ name }, { actor }) => `${actor} revoked the gate “${name}”.`,
  "registration_token.created": ({ member, purpose }, { actor, gate }) => {
    const what =
      purpose === "gate" ? `the host of ${gate}` : `an agent of ${member.email} to ${gate}`;
    return `${actor} made a one-time token to connect ${what}.`;
  },
  "registration_token.withdrawn": ({ cause }, { actor, gate }) =>
    `${actor} withdrew a one-time token of ${gate}${CAUSES[cause]}.`,
  "agent.connected": ({ member, purpose, claimed, by_code }, { gate }) =>
    purpose === "gate"
      ? `A one-time token of ${member.email} fetched the secrets of ${gate}.`
      : `An agent of ${member.email} connected to ${gate}${by_code ? " by a code" : ""}.` +
        claimOf(claimed),
  "agent.revoked": ({ member, cause, claimed }, { actor, gate }) =>
    `${actor} disconnected an agent of ${member.email} from ${gate}${CAUSES[cause]}.${claimOf(claimed)}`,
  "agent.surveyed": surveySentence,
  "agent.hook_lost": (data) => hookChangeSentence(data),
  "agent.hook_restored": (data) => hookChangeSentence(data, " again"),
  "connect_code.confirmed": (code, { actor, gate }) =>
    `${actor} confirmed a code for ${gate}, ${askedBy(code)}`,
  "connect_code.refused": (code, { actor }) => `${actor} refused a code, ${askedBy(code)}`,

  "hold.opened": ({ reported, engine, task, reading }, { gate, does }) => {
    if (task) return `The task gate opened a hold for ${task.id}.`;
    const opened = engine ? `The engine opened a hold for ${gate}` : `${gate} held an action`;
    const remark = reading ? ` Its command is riskier than described. ${reading.why}` : "";
    return `${opened}: ${does(reported)}.${remark}`;
  },
  "hold.voted": (vote) => voteSentence(vote, "voted to approve"),
  "hold.decided": (vote) => voteSentence(vote, decisionWords(vote)),
  "hold.marked": ({ hold_id, needless }, { actor }) =>
    needless
      ? `${actor} marked ${hold(hold_id)} as needless.`
      : `${actor} took back their mark of ${hold(hold_id)} as needless.`,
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
    reported
      ? `${gate} reported using the approval of ${hold(hold_id)}.`
      : `The engine allowed the action, which used up the approval of ${hold(hold_id)}.`,
  "hold.acknowledged": ({ hold_id, reported: { outcome, reason } }, { gate }) =>
    `${gate} reported that its engine ${outcome} the decision on ${hold(hold_id)}${because(reason)}`,
  "hold.denial_remembered": ({ hold_id }) =>
    `The denial of ${hold(hold_id)} is remembered in its session for an hour.`,
  "hold.denial_lifted": ({ hold_id }, { actor }) =>
    `${actor} lifted the denial of ${hold(hold_id)}, so its agent may ask again.`,
  "hold.secrets_revealed": ({ hold_id }, { actor }) =>
    `${actor} revealed the masked secrets of ${hold(hold_id)}.`,

  "grant.given": ({ givers, uses, expires_at, action }, { gate, does }) => {
    const emails = givers.map(({ email }) => email);
    const bounds = `${counted(uses, "call")} until ${toTheMinute(expires_at)} UTC`;
    return `For ${gate}, ${listed(emails, "and")} gave a grant of ${bounds}: ${does(action)}.`;
  },
  "grant.ended": (data, { actor, gate }) => grantEndingWords(data, actor, `a grant for ${gate}`),

  "decision.made": ({ action, verdict, rule, reason, observed, policy }, { gate, does }) => {
    const how = observed
      ? `in observe mode, which ${observed.rule} would have ${VERDICTS[observed.verdict]}`
      : `by ${rule}`;
    if (rule === RULES.validation) {
      const denial = `denied a resubmission, because ${refusalWords(reason)}`;
      return `For ${gate}, the engine ${denial}: ${does(action)}.`;
    }
    const decision = `${VERDICTS[verdict]} an action ${how} under policy ${policy}`;
    return `For ${gate}, the engine ${decision}: ${does(action)}.`;
  },
  "decision.received": ({ reported }, { gate, does }) =>
    `${gate} reported that it ${VERDICTS[reported.verdict]} an action: ${does(reported)}.`,
  "action.ungoverned": ({ reported, would }, { gate, does }) =>
    `A machine of ${gate} reported late that it let an action run ungoverned at ${toTheMinute(reported.ran_at)} UTC, which the policy would have ${VERDICTS[would.verdict]}: ${does(reported)}.`,
  "decision.amended": ({ decision_id, reported }, { gate }) => {
    const outcome = reported.hold ? claim(reported.hold) : "resolved";
    return `${gate} added to decision ${short(decision_id)} that its hold was ${outcome}.`;
  },
  "decision.conflicted": ({ decision_id }, { gate }) =>
    `${gate} sent decision ${short(decision_id)} again with different facts. The first record stands.`,

  "action.reported": (data, { gate }) => resultEntrySentence(data, gate),

  "task.screened": ({ task, status, matched, requester }, { gate }) => {
    const sender = requester?.email ?? gate;
    const byRule = matched[0] ? ` by ${matched[0].rule}` : "";
    return `The task gate gave ${task}, from ${sender}, the status ${status}${byRule}.`;
  },
  "task.planned": ({ task, no_plan }) =>
    no_plan
      ? `There is no plan for ${task} (${no_plan}).`
      : `A model wrote a simulated plan for ${task}.`,
};

/**
 * What an entry says, for someone who will never read JSON. The log holds no commands, so without
 * `headline`, from the envelope beside it, an action has only its plain words.
 */
export function entrySentence(
  entry: Entry,
  gateNames: ReadonlyMap<string, string>,
  headline: string | null = null,
): string {
  const gateId = "gate" in entry.data ? (entry.data.gate ?? "") : "";
  const gate = entry.actor.type === "gate" ? entry.actor.name : gateNames.get(gateId);
  const names = {
    actor:
      entry.actor.name ?? (entry.actor.type === "agent" ? "The agent's own machine" : "The portal"),
    gate: `“${gate ?? gateId}”`,
    does: (facts: ActionFacts): string => headline ?? actionSentence(facts),
  };
  return visibleLine(
    (sentences[entry.type] as (data: Entry["data"], names: Names) => string)(entry.data, names),
  );
}

function ending(
  { cause, reason }: EntryData<"hold.withdrawn">,
  { actor, gate }: Names,
  action: string,
): string {
  if (cause === "clock") return `The portal ${action}, because its clock was set back.`;
  if (cause === "waiter_gone") {
    return `${actor} ${action}, because the program that was waiting went silent for a minute.`;
  }
  if (cause === "superseded") {
    return `${actor} ${action}, because its request was sent again after a pause.`;
  }
  if (cause === "gate") return `${gate} ${action}${because(reason)}`;
  const means = {
    restore: "acknowledging a restore",
    gate_revoked: `revoking ${gate}`,
    erasure: "erasing its command",
    pause: "pausing its agent",
  };
  return `${actor} ${action} by ${means[cause]}.`;
}

function paused({ gate, session }: EntryData<"agents.paused">, names: Names): string {
  if (gate === null) return "all agents";
  return session === null
    ? `the agents of ${names.gate}`
    : `the session ${session} of ${names.gate}`;
}

function decisionWords({ decision, approvers }: EntryData<"hold.decided">): string {
  if (decision === "deny") return "denied";
  return approvers.length > 1 ? `gave the last of ${approvers.length} approvals to` : "approved";
}

function voteSentence(
  { hold_id, person, reason, authentication, requester_unknown }: EntryData<"hold.voted">,
  action: string,
): string {
  const how = VOTED_WITH[authentication] ?? "";
  const caveat = requester_unknown ? ", its requester being unknown" : "";
  return `${person.email} ${action} ${hold(hold_id)}${how}${caveat}: “${reason}”`;
}

function claim({ resolution, decided_by }: EntryData<"hold.resolved_at_gate">["reported"]): string {
  const outcome = resolution ?? "resolved";
  if (!decided_by) return outcome;
  return `${outcome} by ${decided_by.type === "agent" ? "the agent " : ""}${decided_by.id}`;
}

/** Ends a sentence with the reason that was given, or with a full stop. */
function because(reason: string | null | undefined): string {
  return reason ? `: “${reason}”` : ".";
}

function toTheMinute(time: string): string {
  return time.slice(0, 16).replace("T", " ");
}

function hold(id: string): string {
  return `hold ${short(id)}`;
}

function short(id: string): string {
  return /^[0-9a-f-]{20,}$/.test(id) ? id.slice(0, 8) : id;
}
