import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Prose } from "@/components/ui/marked-text";
import { ErrorNotice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { Row, Rows } from "@/components/ui/rows";
import { counted, number } from "@/lib/core/base/numbers";
import type { AskerRow, Insights } from "@/lib/core/protocol/insights-api";
import { useMutation } from "@tanstack/react-query";
import { get } from "../../_data/api";
import { useMay } from "../../_data/portal-context";
import { usePolicyDraft } from "../policy/use-policy-draft";
import { shareWords } from "./words";

export function Askers({ insights }: { insights: Insights }): ReactNode {
  const { rules, tools, agents, tools_from: read, total } = insights;
  const limitsOfTools = [
    read.holds < total.holds && `Of the latest ${counted(read.holds, "hold")}.`,
    read.unnamed > 0 &&
      `Without ${counted(read.unnamed, "hold")} whose tool was not named, or was erased.`,
  ].filter(Boolean);
  return (
    <>
      <Section title="Rules that ask most" lead="A hold counts for the first rule that matched it.">
        <Ranking rows={rules} isCode />
      </Section>
      <Section title="Tools that ask most" lead={limitsOfTools.join(" ")}>
        <Ranking rows={tools} isCode />
      </Section>
      <Section title="Agents that ask most">
        <Ranking rows={agents} />
      </Section>
    </>
  );
}

function Ranking({ rows, isCode }: { rows: AskerRow[]; isCode?: boolean }): ReactNode {
  const mayDraft = useMay("manage_policy");
  const most = rows[0]?.holds ?? 1;
  return (
    <Rows whenEmpty="None is known.">
      {rows.map((row, position) => (
        <Row
          key={position}
          title={
            <span className={isCode ? "font-mono text-[13px]" : ""}>
              <Prose>{row.name}</Prose>
            </span>
          }
          note={row.words && <Prose>{row.words}</Prose>}
        >
          <div className="grid w-42 grid-cols-1 gap-1 text-[13px] tabular-nums md:w-72">
            <svg aria-hidden width="100%" height={6}>
              <rect width={`${(100 * row.holds) / most}%`} height={6} className="fill-edge" />
              <rect width={`${(100 * row.approved) / most}%`} height={6} className="fill-ink" />
            </svg>
            <p>
              {counted(row.holds, "hold")}
              <span className="text-muted"> · {answerWords(row)}</span>
            </p>
            {row.needless > 0 && (
              <p className="text-muted">{number(row.needless)} marked needless</p>
            )}
          </div>
          {mayDraft && <DraftButton row={row} />}
        </Row>
      ))}
    </Rows>
  );
}

function answerWords({ approved, denied }: AskerRow): string {
  const decided = approved + denied;
  return decided === 0 ? "none decided" : `approved ${shareWords(approved, decided)} decided`;
}

/** A draft that the admin has begun is added to, and never replaced. */
function DraftButton({ row }: { row: AskerRow }): ReactNode {
  const router = useRouter();
  const [begun, setDraft] = usePolicyDraft();
  const opening = useMutation({
    async mutationFn() {
      // Loaded on demand, since it brings the policy's schema.
      const { draftOf, withSuggestion } = await import("../policy/draft");
      const { policy, version } = await get("/api/v1/policy");
      setDraft(withSuggestion(begun ?? draftOf(policy, version), row.name, row.suggestion));
      router.push("/app/policy");
    },
  });
  return (
    <>
      <Button
        className="w-28 md:ml-2"
        aria-busy={opening.isPending}
        onClick={() => opening.mutate()}
      >
        {row.suggestion.rule ? "Draft a rule" : "Open policy"}
        <span className="sr-only">
          : <Prose>{row.name}</Prose>
        </span>
      </Button>
      <ErrorNotice error={opening.error} />
    </>
  );
}
