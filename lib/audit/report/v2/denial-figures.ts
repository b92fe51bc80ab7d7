import { RULES } from "@/lib/core/protocol/base-pack";
import type { Entry } from "@/lib/core/protocol/entries";
import type { Report } from "./report-format";

/** What agents did after a person's denial, in the period. */
export class DenialFigures {
  readonly counts: Report["after_denials"] = { refused_again: 0, other_routes: 0, lifted: 0 };

  add({ type, data }: Entry): void {
    if (type === "decision.made" && data.rule === RULES.deniedBefore) {
      this.counts.refused_again += 1;
    }
    if (type === "hold.opened" && data.route_to !== undefined) this.counts.other_routes += 1;
    if (type === "hold.denial_lifted") this.counts.lifted += 1;
  }
}
