// The period's grants: their counts, and grants.csv.
import { endOf, GrantLedger, type KnownGrant } from "@/lib/core/grants/audit/grant-ledger";
import type { Entry } from "@/lib/core/protocol/entries";
import { type Cell, CsvTable } from "../v1/csv";
import type { ReportScope, WriteFile } from "../version";
import type { ListedGrant, Report } from "./report-format";

const LISTED_GRANTS = 200;

const COLUMNS = {
  grant: (grant) => grant.grant,
  given_entry: (grant) => grant.entry,
  given_at: (grant) => grant.time,
  givers: (grant) => grant.givers.map(({ email }) => email).join(" "),
  signed_by: ({ givers }) => givers.flatMap(({ email, signed }) => (signed ? email : [])).join(" "),
  hold: (grant) => grant.hold,
  opened_entry: (grant) => grant.opened_entry,
  gate: (grant) => grant.gate,
  gate_name: (grant) => grant.gate_name,
  agent: (grant) => grant.agent,
  session: (grant) => grant.session,
  reach: (grant) => grant.reach,
  scope_hash: (grant) => grant.scope_hash,
  verb: ({ action }) => action.verb,
  environment: ({ action }) => action.environment,
  rules: (grant) => grant.rules.join(" "),
  expires_at: (grant) => grant.expires_at,
  uses_allowed: ({ uses }) => uses.allowed,
  uses_before: ({ uses }) => uses.before,
  uses: ({ uses }) => uses.in_period,
  uses_recomputed: ({ uses }) => uses.recomputed,
  money_allowed: ({ money }) => money?.amount ?? null,
  money_moved: ({ money }) => money?.moved ?? null,
  currency: ({ money }) => money?.currency ?? null,
  end: ({ end }) => end?.cause ?? "live",
  ended_at: ({ end }) => end?.time ?? null,
  ended_entry: ({ end }) => end?.entry ?? null,
  ended_by: ({ end }) => end?.by ?? null,
  end_reason: ({ end }) => end?.reason ?? null,
} satisfies Record<string, (grant: ListedGrant) => Cell>;

export class GrantFigures {
  readonly #ledger = new GrantLedger();
  /** Each grant of the period, with the entries that used it in the period. */
  readonly #uses = new Map<string, number[]>();
  /** The entries whose envelopes the bundle has. */
  readonly #kept = new Set<number>();

  constructor(
    private readonly scope: ReportScope,
    private readonly write: WriteFile,
    private readonly gateName: (id: string) => string,
  ) {}

  add(entry: Entry): void {
    this.#ledger.add(entry);
    if (entry.time < this.scope.from) return;
    if (entry.type === "grant.given") this.#uses.set(entry.data.grant, []);
    if (entry.type !== "decision.made" || !entry.data.grant) return;
    const uses = this.#uses.get(entry.data.grant.id) ?? [];
    uses.push(entry.index);
    this.#uses.set(entry.data.grant.id, uses);
  }

  noteKept(index: number): void {
    this.#kept.add(index);
  }

  /** This is called when the period starts, since a grant that is still live belongs to it. */
  begin(): void {
    for (const id of this.liveAt(this.scope.from)) this.#uses.set(id, []);
  }

  liveAt(time: string): string[] {
    const live = this.#ledger.all.filter((grant) => endOf(grant, time) === null);
    return live.map(({ entry }) => entry.data.grant);
  }

  finish(): Report["grants"] {
    const grants = this.#ledger.all.flatMap((grant) => {
      const uses = this.#uses.get(grant.entry.data.grant);
      return uses ? this.#listed(grant, uses) : [];
    });
    const csv = new CsvTable("grants", Object.keys(COLUMNS), this.write);
    for (const grant of grants) csv.add(Object.values(COLUMNS).map((cellOf) => cellOf(grant)));
    const total = grants.reduce((sum, { uses }) => sum + uses.in_period, 0);
    const recomputed = grants.reduce((sum, { uses }) => sum + uses.recomputed, 0);
    return {
      count: grants.length,
      given: grants.filter(({ time }) => time >= this.scope.from).length,
      uses: { total, recomputed, as_logged: total - recomputed },
      first: grants.slice(0, LISTED_GRANTS),
    };
  }

  #listed(known: KnownGrant, uses: number[]): ListedGrant {
    const { index, time, data } = known.entry;
    const { verb, environment, system, count } = data.action;
    const { money } = data;
    // The hold's envelope has the salt, without which no hash can be worked out.
    const recomputed = this.#kept.has(data.opened) ? uses.filter((use) => this.#kept.has(use)) : [];
    return {
      grant: data.grant,
      entry: index,
      time,
      givers: data.givers.map(({ email, passkey }) => ({ email, signed: passkey !== null })),
      hold: data.hold,
      opened_entry: data.opened,
      gate: data.gate,
      gate_name: this.gateName(data.gate),
      agent: data.agent,
      session: data.session,
      reach: data.reach,
      scope_hash: data.scope_hash,
      action: { verb, environment, system, count },
      rules: data.rules,
      expires_at: data.expires_at,
      uses: {
        allowed: data.uses,
        before: known.uses - uses.length,
        in_period: uses.length,
        recomputed: recomputed.length,
      },
      money: money && {
        amount: money.amount,
        each: money.each,
        currency: money.currency,
        moved: known.moved,
      },
      end: endOf(known, this.scope.to),
    };
  }
}
