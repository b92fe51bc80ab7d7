"use client";

import { useParams } from "next/navigation";
import type { ReactNode } from "react";
import { ResultMark } from "@/components/decisions/result-mark";
import { SessionFact } from "@/components/decisions/session-fact";
import { Fact, Facts } from "@/components/ui/facts";
import { EntryLink, TextLink } from "@/components/ui/links";
import { Headline, Line, Prose } from "@/components/ui/marked-text";
import { BackLink, LoadedPage, Page, Section } from "@/components/ui/page";
import { Row, Rows } from "@/components/ui/rows";
import { Time } from "@/components/ui/time";
import { listed, number } from "@/lib/core/base/numbers";
import type { GrantDetail } from "@/lib/core/protocol/grants-api";
import { warningsOf } from "@/lib/core/wording/result-words";
import { useRead } from "../../../_data/hooks";
import { useMay } from "../../../_data/portal-context";
import { ReportFacts } from "../../decisions/result-facts";
import { GrantStanding, RevokeButton } from "../grant-standing";

const BACK = <BackLink href="/app/grants">Grants</BackLink>;

export function Grant(): ReactNode {
  const { id } = useParams<{ id: string }>();
  const read = useRead("/api/v1/grants/{id}", { id });
  return (
    <LoadedPage title="Grant" above={BACK} what="this grant" read={read}>
      {(grant) => <GrantPage grant={grant} />}
    </LoadedPage>
  );
}

function GrantPage({ grant }: { grant: GrantDetail }): ReactNode {
  const { gate, money } = grant;
  const seesLog = useMay("read");
  const lead = (
    <div className="grid grid-cols-1 gap-2">
      <p className="wrap-anywhere text-ink">
        <Prose>{grant.sentence}</Prose>
      </p>
      <GrantStanding grant={grant} />
    </div>
  );
  return (
    <Page title="Grant" above={BACK} lead={lead} action={<RevokeButton grant={grant} />}>
      <Facts>
        <Fact name="Given by">
          {listed(grant.given_by, "and")}, with the approval of{" "}
          <TextLink href={`/app/holds?status=closed&hold=${grant.hold}`}>this hold</TextLink>
        </Fact>
        <Fact name="Given">
          <Time at={grant.given_at} /> · <EntryLink index={grant.given_index} seesLog={seesLog} />
        </Fact>
        <Fact name="Whose agent">{grant.requester ?? "Not known: it uses the gate’s token"}</Fact>
        <Fact name="Gate">
          <TextLink href={`/app/gates/${gate.id}`}>
            <Prose>{gate.name}</Prose>
          </TextLink>
        </Fact>
        <SessionFact gate={gate} session={grant.session} />
        {money && (
          <Fact name="Money moved">
            <Prose>{`${number(grant.moved)} of ${number(money.amount)} ${money.currency}`}</Prose>
          </Fact>
        )}
      </Facts>
      <Section
        title="Uses"
        lead="The calls that it allowed, newest first. No person saw them first."
      >
        <Rows whenEmpty="It has not been used.">
          {grant.calls.map((call) => (
            <Use key={call.use} call={call} seesLog={seesLog} />
          ))}
        </Rows>
      </Section>
    </Page>
  );
}

function Use({
  call,
  seesLog,
}: {
  call: GrantDetail["calls"][number];
  seesLog: boolean;
}): ReactNode {
  const { use, sentence, summary, arguments: given, time, log_index } = call;
  const needsDetail = warningsOf(call).length > 0 || call.later_results.length > 0;
  const note = (
    <div className="grid grid-cols-1 gap-1">
      {given ? (
        <p className="font-mono text-xs wrap-anywhere">
          <Prose>{given}</Prose>
        </p>
      ) : (
        summary && <Line className="font-mono text-xs">{summary}</Line>
      )}
      <ResultMark facts={call} isGranted />
      {needsDetail && (
        <Facts>
          <ReportFacts facts={call} />
        </Facts>
      )}
    </div>
  );
  return (
    <Row title={<Headline>{sentence}</Headline>} note={note}>
      <span className="text-xs text-muted tabular-nums">
        Use {use} · <Time at={time} /> · <EntryLink index={log_index} seesLog={seesLog} />
      </span>
    </Row>
  );
}
