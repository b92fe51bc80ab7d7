/*
 * Version 2 of the report: codes and figures, which a verifier works out again. Their wording is in
 * `present/`, and may change at any time.
 *
 * Once it is released, the same entries must always give the same report and the same objections.
 * golden.test.ts holds it to that, also where it shares the portal's rules. To change either, add a
 * version, and copy into this folder any shared rule that changes.
 */
import { VoteAudit } from "@/lib/core/approval-rules/vote-audit";
import { GrantAudit } from "@/lib/core/grants/audit/grant-audit";
import { EngineAudit } from "@/lib/core/policy/engine-audit";
import type { ReportVersion } from "../version";
import { ReportBuilder } from "./build-report";
import { bundledSeal } from "./bundled-seal";
import { blankWording, FINDINGS_FILES, NO_WORDS } from "./findings-csv";
import { GrantHistory } from "./grant-history";
import { GrantScopes } from "./grant-scopes";
import type { Finding, Report } from "./report-format";
import { objectToSeal } from "./seal-facts";

export const version2: ReportVersion<Report, Finding> = {
  wording: { files: FINDINGS_FILES, blank: blankWording },
  replay(scope, write, onFinding) {
    const builder = new ReportBuilder(scope, write, (finding) => {
      onFinding?.(finding);
      return NO_WORDS;
    });
    const votes = new VoteAudit(scope.origin);
    const engine = new EngineAudit();
    const grants = new GrantAudit(votes);
    const history = new GrantHistory();
    const scopes = new GrantScopes();
    return {
      counts: votes.counts,
      async take(logged, isContext) {
        if (isContext) builder.addContext(logged);
        else builder.add(logged);
        const { entry } = logged;
        let objection = entry && engine.take(entry, isContext);
        if (entry && VoteAudit.concerns(entry)) objection ??= await votes.take(entry);
        if (entry) objection ??= grants.take(entry) ?? history.take(entry, isContext);
        return { objection, seal: bundledSeal(entry) };
      },
      takeEnvelope({ index, entry }, kept) {
        if (kept) builder.noteKept(index);
        return entry && (objectToSeal(entry, kept) ?? scopes.take(entry, kept));
      },
      takeLeadIn: (logged) => history.takeLeadIn(logged),
      finish: (next) => builder.finish(next),
    };
  },
};
