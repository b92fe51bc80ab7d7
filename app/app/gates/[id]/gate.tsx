"use client";

import { useParams } from "next/navigation";
import type { ReactNode } from "react";
import { GateActivity, GateBadges } from "@/app/app/gates/gate-summary";
import { RefusalList } from "@/components/gates/refusal-list";
import { Fact, Facts } from "@/components/ui/facts";
import { Prose } from "@/components/ui/marked-text";
import { BackLink, LoadedPage, Page, Section } from "@/components/ui/page";
import { Row, Rows } from "@/components/ui/rows";
import { Ago, Time } from "@/components/ui/time";
import type { GateDetail } from "@/lib/core/protocol/gates-api";
import { post } from "../../../_data/api";
import { useRead } from "../../../_data/hooks";
import { useMay, usePortal } from "../../../_data/portal-context";
import { showDialog } from "../../../_data/lasting-dialog";
import { ConfirmButton } from "../../confirm-button";
import { GrantsSection } from "../../grants/grants-section";
import { ConnectDialog, withHostToken } from "../connect-dialog";
import { WATCH } from "../gates";
import { GateAgents } from "./gate-agents";
import { GateCodes } from "./gate-codes";
import { GateEngine } from "./gate-engine";
import { GateMcp } from "./gate-mcp";
import { StoppedSessions } from "./stopped-sessions";

const BACK = <BackLink href="/app/gates">Gates</BackLink>;

export function Gate(): ReactNode {
  const { id } = useParams<{ id: string }>();
  const gate = useRead("/api/v1/gates/{id}", { id, ...WATCH });
  return (
    <LoadedPage title="Gate" above={BACK} what="this gate" read={gate}>
      {(detail) => <GatePage gate={detail} />}
    </LoadedPage>
  );
}

function GatePage({ gate }: { gate: GateDetail }): ReactNode {
  const mayManage = useMay("manage_gates") && gate.revoked_at === null;
  const mayRead = useMay("read");
  const status = usePortal();
  const title = (
    <span className="flex flex-wrap items-center gap-x-2 gap-y-1">
      <Prose>{gate.label}</Prose>
      <GateBadges gate={gate} status={status} />
    </span>
  );
  return (
    <Page above={BACK} title={title} lead={<GateActivity gate={gate} />}>
      <Facts>
        <Fact name="Asked for answers">
          {gate.last_polled_at ? <Ago at={gate.last_polled_at} /> : "Never"}
        </Fact>
        <Fact name="Its own engine" isCode={gate.core_url !== null}>
          <Prose>{gate.core_url ?? "None"}</Prose>
        </Fact>
        {Object.entries({
          Registered: gate.created_at,
          Rotated: gate.rotated_at,
          Revoked: gate.revoked_at,
        }).map(
          ([name, at]) =>
            at && (
              <Fact key={name} name={name}>
                <Time at={at} />
              </Fact>
            ),
        )}
        <Fact name="Token" isCode>
          {gate.token_stub}
        </Fact>
        <Fact name="Id" isCode>
          {gate.id}
        </Fact>
      </Facts>
      <StoppedSessions gate={gate} />
      <GrantsSection gate={gate.id} />
      {gate.revoked_at === null && <GateAgents gate={gate} />}
      {gate.revoked_at === null && <GateCodes gate={gate} />}
      {gate.revoked_at === null && <GateMcp />}
      {gate.revoked_at === null && <GateEngine gate={gate} />}
      {mayRead && (
        <Section
          title="Recent refusals"
          lead="The latest of each kind, with its cause. A wrong clock or key shows here within seconds."
        >
          <RefusalList refusals={gate.refusals} />
        </Section>
      )}
      {mayManage && <GateSecretsSection gate={gate} />}
    </Page>
  );
}

function GateSecretsSection({ gate }: { gate: GateDetail }): ReactNode {
  const name = <Prose>{gate.label}</Prose>;
  return (
    <Section title="Secrets">
      <Rows>
        <Row
          title="Rotate"
          note="Replaces the gate’s token and signing key. Its holds and agents stay."
        >
          <ConfirmButton
            label="Rotate secrets"
            title={<>Rotate the secrets of {name}?</>}
            confirm="Replace the secrets"
            onConfirm={async () => {
              const secrets = await post("/api/v1/gates/{id}/rotate", { id: gate.id });
              const connection = await withHostToken(secrets);
              showDialog((close) => (
                <ConnectDialog
                  title="The gate has new secrets"
                  connection={connection}
                  onClose={close}
                />
              ));
            }}
          >
            The old ones stop working at once, and the gate is refused until it has the new ones.
          </ConfirmButton>
        </Row>
        <Row title="Revoke" note="Ends the gate for good. Its entries stay in the log.">
          <ConfirmButton
            label="Revoke gate"
            title={<>Revoke {name}?</>}
            confirm="Revoke for good"
            onConfirm={() => post("/api/v1/gates/{id}/revoke", { id: gate.id })}
          >
            Its token and its agents’ credentials stop working, its pending holds are withdrawn, and
            its unused approvals become void.
          </ConfirmButton>
        </Row>
      </Rows>
    </Section>
  );
}
