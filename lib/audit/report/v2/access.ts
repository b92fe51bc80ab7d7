// Who could approve, which gates and credentials existed, and which key signed.
import type { Entry } from "@/lib/core/protocol/entries";
import { NO_GATE } from "@/lib/core/protocol/task";
import type { ReportScope } from "../version";
import { secondsBetween, secondsElapsed } from "./figures";
import type { Findings, Place } from "./findings";
import type { AgentOrigin, Credential, Report, Source, State } from "./report-format";

/** The earlier entries that a report needs, besides those of holds. */
export const ACCESS_TYPES = [
  "log.created",
  "log.key_rotated",
  "member.joined",
  "member.role_changed",
  "member.teams_changed",
  "member.chat_linked",
  "member.chat_unlinked",
  "member.removed",
  "gate.registered",
  "gate.revoked",
  "agent.connected",
  "agent.revoked",
];

const SILENCE_SECONDS = 24 * 3600;
const LISTED_SILENCES = 10;
const FRESH_ROLE_SECONDS = 3600;

interface Member {
  email: string;
  role: string;
  /** The entry that last gave them the right to approve. */
  grant: Place | null;
  /** Their teams, each with the entry that put them in it. */
  teams: Map<string, Place>;
}

type TrackedSource = Source & { gate: string; lastHeard: string; origin?: AgentOrigin };

export class Access {
  #creation: Entry<"log.created"> | null = null;
  readonly #members = new Map<string, Member>();
  readonly #gates = new Map<string, TrackedSource>();
  readonly #agents = new Map<string, TrackedSource>();
  readonly #roleChanges: Report["scope"]["role_changes"] = [];
  readonly #teamChanges: Report["scope"]["team_changes"] = [];
  #keys: Report["scope"]["keys"] = [];

  constructor(
    private readonly scope: ReportScope,
    private readonly findings: Findings,
  ) {}

  add(entry: Entry): void {
    const { time } = entry;
    const inPeriod = time >= this.scope.from;
    if (entry.type === "log.created" || entry.type === "log.key_rotated") {
      this.#keys = [
        ...(inPeriod ? this.#keys : []),
        { verifier_key: entry.data.verifier_key, since: time },
      ];
    }
    if (entry.type === "log.created") this.#creation = entry;
    if (entry.type === "member.joined") this.#setRole(entry, entry.data.role);
    if (entry.type === "member.role_changed") this.#setRole(entry, entry.data.to);
    if (entry.type === "member.teams_changed") this.#setTeams(entry);
    if (entry.type === "member.removed") this.#setRole(entry, null);
    if (entry.type === "gate.registered") {
      this.#gates.set(
        entry.data.gate,
        this.#newSource(entry.data.gate, entry.data.name, entry.data.gate, time),
      );
    }
    if (entry.type === "agent.connected") {
      const { agent, member, gate, claimed, by_code } = entry.data;
      const origin = { ...(claimed && { claimed }), ...(by_code && { by_code }) };
      this.#agents.set(agent, { ...this.#newSource(agent, member.email, gate, time), origin });
    }
    if (entry.type === "gate.revoked") endSource(this.#gates.get(entry.data.gate), time);
    if (entry.type === "agent.revoked") endSource(this.#agents.get(entry.data.agent), time);
    if (!inPeriod) return;

    const heardFrom =
      entry.type === "decision.made" ? [entry.data.gate, entry.data.agent ?? ""] : [entry.actor.id];
    for (const id of heardFrom) {
      const source = this.#gates.get(id) ?? this.#agents.get(id);
      if (!source) continue;
      source.entries += 1;
      noteSilence(source, time);
    }
    if (entry.type === "log.key_rotated") {
      this.findings.raise("key_changed", entry, [], {
        by: entry.actor.name ?? null,
        verifier_key: entry.data.verifier_key,
        reason: entry.data.reason,
      });
    }
    if (entry.type === "log.restore_acknowledged") this.noteRestore(entry);
  }

  noteRestore(entry: Entry<"log.restore_acknowledged">): void {
    const size = entry.data.abandoned_checkpoint?.split("\n")[1];
    this.findings.raise("restore_acknowledged", entry, [], {
      by: entry.actor.name ?? null,
      abandoned_entries: size ? Number(size) : null,
      after_period: entry.time >= this.scope.to,
      reason: entry.data.reason,
    });
  }

  /** For each rule, the team that the person has been in longest is what enabled them. */
  checkFreshRight(
    { data: { approval_rules } }: Entry<"hold.opened">,
    approval: Entry<"hold.voted" | "hold.decided">,
  ): void {
    const member = this.#members.get(approval.data.person.id);
    if (!member) return;
    const oldestFirst = (places: (Place | null | undefined)[]): Place[] =>
      places.flatMap((place) => place ?? []).sort((a, b) => a.index - b.index);
    const grant = oldestFirst([
      member.grant,
      ...approval_rules.map(
        ({ teams }) => oldestFirst(teams.map((team) => member.teams.get(team)))[0],
      ),
    ]).at(-1);
    const seconds = grant ? secondsElapsed(grant, approval) : Infinity;
    if (grant && seconds < FRESH_ROLE_SECONDS) {
      this.findings.raise("role_granted_before_approval", approval, [grant.index], {
        email: member.email,
        hold_id: approval.data.hold_id,
        seconds,
      });
    }
  }

  gateName(id: string): string {
    return this.#gates.get(id)?.name ?? (id === NO_GATE.id ? "No gate" : id);
  }

  state(): Pick<State, "key" | "members" | "gates" | "agents"> {
    const live = (sources: Map<string, TrackedSource>): string[] =>
      [...sources.values()].filter(({ until }) => until === null).map(({ id }) => id);
    return {
      key: this.#keys.at(-1)?.verifier_key ?? null,
      members: [...this.#members].map(([id, { email, role, teams }]) => ({
        id,
        email,
        role,
        teams: [...teams.keys()],
      })),
      gates: live(this.#gates),
      agents: live(this.#agents),
    };
  }

  finish(): Pick<
    Report["scope"],
    "organisation" | "log_began" | "gates" | "role_changes" | "team_changes" | "keys"
  > & { agents: Credential[] } {
    const inPeriod = (sources: Map<string, TrackedSource>): TrackedSource[] =>
      [...sources.values()].filter(({ until }) => until === null || until >= this.scope.from);
    const finished = (source: TrackedSource): Source => {
      noteSilence(source, source.until ?? this.scope.to);
      const { id, name, since, until, entries, silences } = source;
      return { id, name, since, until, entries, silences };
    };
    return {
      organisation: this.#creation?.data.organisation ?? null,
      log_began: this.#creation?.time ?? null,
      gates: inPeriod(this.#gates).map(finished),
      agents: inPeriod(this.#agents).map((agent) => ({
        ...finished(agent),
        gate: agent.gate,
        ...agent.origin,
      })),
      role_changes: this.#roleChanges,
      team_changes: this.#teamChanges,
      keys: this.#keys,
    };
  }

  #setRole(
    entry: Entry<"member.joined" | "member.role_changed" | "member.removed">,
    role: string | null,
  ): void {
    const { index, time, clock, actor, data } = entry;
    const { id, email } = data.member;
    const before = this.#members.get(id);
    // The first admin is granted nothing by anyone.
    const isFirstAdmin =
      entry.type === "member.joined" && ["settings", "setup_link"].includes(entry.data.via);
    const isGrant = !mayApprove(before?.role) && !isFirstAdmin;
    if (role === null) this.#members.delete(id);
    else {
      this.#members.set(id, {
        email,
        role,
        grant: isGrant ? { index, time, clock } : (before?.grant ?? null),
        teams: before?.teams ?? new Map(),
      });
    }
    if (time >= this.scope.from) {
      this.#roleChanges.push({
        time,
        entry: index,
        email,
        from: before?.role ?? null,
        to: role,
        by: entry.type === "member.joined" ? null : (actor.name ?? null),
      });
    }
  }

  #setTeams({ index, time, clock, actor, data }: Entry<"member.teams_changed">): void {
    const member = this.#members.get(data.member.id);
    if (member) {
      member.teams = new Map(
        data.to.map((team) => [team, member.teams.get(team) ?? { index, time, clock }]),
      );
    }
    if (time >= this.scope.from) {
      this.#teamChanges.push({
        time,
        entry: index,
        email: data.member.email,
        from: data.from,
        to: data.to,
        by: actor.name ?? null,
      });
    }
  }

  #newSource(id: string, name: string, gate: string, since: string): TrackedSource {
    return {
      id,
      name,
      gate,
      since,
      until: null,
      entries: 0,
      silences: { count: 0, longest: [] },
      lastHeard: since > this.scope.from ? since : this.scope.from,
    };
  }
}

function endSource(source: Source | undefined, time: string): void {
  if (source) source.until = time;
}

function mayApprove(role: string | undefined): boolean {
  return role === "admin" || role === "reviewer";
}

function noteSilence(source: TrackedSource, until: string): void {
  const { silences, lastHeard } = source;
  source.lastHeard = until;
  if (
    lastHeard.slice(0, 10) === until.slice(0, 10) ||
    secondsBetween(lastHeard, until) <= SILENCE_SECONDS
  ) {
    return;
  }
  silences.count += 1;
  silences.longest.push({ from: lastHeard, to: until });
  if (silences.longest.length <= LISTED_SILENCES) return;
  const lengths = silences.longest.map(({ from, to }) => secondsBetween(from, to));
  silences.longest.splice(lengths.lastIndexOf(Math.min(...lengths)), 1);
}
