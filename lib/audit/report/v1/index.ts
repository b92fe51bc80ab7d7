/*
 * Version 1 of the report, which release 1 wrote. It is kept to verify the bundles that auditors
 * hold, so nothing that it accepts or writes may change: not a word, a threshold or an order. It
 * therefore has its own copy of release 1's entries and rules, and ESLint lets it import only
 * standard formats from outside. Later versions import the parts that they do not change.
 */
import type { ProvedLine, ReportVersion } from "../version";
import { ReportBuilder } from "./build-report";
import { EngineAudit } from "./engine-audit";
import { bundledSeal, readEntry } from "./entries";
import type { Logged, Report } from "./report-format";
import { VoteAudit } from "./vote-audit";

export const version1: ReportVersion<Report> = {
  wording: null,
  replay(scope, write) {
    const builder = new ReportBuilder(scope, write);
    const votes = new VoteAudit(scope.origin);
    const engine = new EngineAudit();
    return {
      counts: votes.counts,
      readEntry,
      async take(proved, isContext) {
        const logged = reread(proved);
        if (isContext) builder.addContext(logged);
        else builder.add(logged);
        const { entry } = logged;
        const objection = entry && (engine.take(entry, isContext) ?? (await votes.take(entry)));
        return { objection, seal: bundledSeal(entry) };
      },
      finish: (next) => builder.finish(next && reread(next)),
    };
  },
};

function reread(proved: ProvedLine): Logged {
  return { ...proved, entry: readEntry(proved.line) };
}
