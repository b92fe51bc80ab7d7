import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { TextLink } from "@/components/ui/links";
import { ErrorNotice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { Row, Rows } from "@/components/ui/rows";
import { TimeLeft } from "@/components/ui/time";
import type { AgentItem, GateDetail } from "@/lib/core/protocol/gates-api";
import { post } from "../../../_data/api";
import { useRead, useWrite } from "../../../_data/hooks";
import { useMay } from "../../../_data/portal-context";
import { AgentRow, PURPOSES, UNLOGGED, useMayDisconnect } from "../../agents/agent-row";
import { ConnectAgentDialog } from "../connect-agent-dialog";
import { ConnectDialog } from "../connect-dialog";

/** A team has several agents each, and the way to pause them lies below this list. */
const FIRST_SHOWN = 10;

export function GateAgents({ gate }: { gate: GateDetail }): ReactNode {
  const mayRead = useMay("read");
  const mayConnect = useMay("connect_own_agents");
  const mayManage = useMay("manage_gates");
  const mayEnd = useMayDisconnect();
  const withdraw = useWrite((id: string) =>
    post("/api/v1/registration-tokens/{id}/withdraw", { id }),
  );
  const mint = useWrite((purpose: AgentItem["purpose"]) =>
    post("/api/v1/gates/{id}/registration-tokens", { id: gate.id, body: { purpose } }),
  );
  const query = { gate: gate.id, limit: FIRST_SHOWN };
  const agents = useRead("/api/v1/agents", { query, ...UNLOGGED });
  const shown = agents.data?.items ?? [];
  const none = mayRead ? "No agent is connected." : "You have connected no agent to this gate.";
  const actions = (
    <div className="flex flex-wrap gap-2">
      {mayManage && <Button onClick={() => mint.mutate("gate")}>Connect the gate’s machine</Button>}
      {mayConnect && (
        <Button look="primary" onClick={() => mint.mutate("agent")}>
          Connect an agent
        </Button>
      )}
    </div>
  );
  return (
    <Section
      title={mayRead ? "Agents" : "Your agents"}
      lead="One line connects every agent on a machine, each with a credential of its own."
      action={actions}
    >
      <ErrorNotice error={mint.error ?? withdraw.error ?? agents.error} />
      <Rows whenEmpty={gate.agents.length > 0 ? "The agents are not loaded yet." : none}>
        {[
          ...gate.registration_tokens.map(({ id, member, purpose, token_stub, expires_at }) => (
            <Row
              key={id}
              title={
                <>
                  Unused one-time token <Badge>{PURPOSES[purpose]}</Badge>
                </>
              }
              note={
                <>
                  For {member.email} · <code className="text-xs">{token_stub}</code>
                </>
              }
            >
              <TimeLeft until={expires_at} />
              {mayEnd(member) && <Button onClick={() => withdraw.mutate(id)}>Withdraw</Button>}
            </Row>
          )),
          ...shown.map((agent) => <AgentRow key={agent.id} agent={agent} namesGate={false} />),
        ]}
      </Rows>
      {gate.agents.length > FIRST_SHOWN && (
        <p>
          <TextLink href={`/app/agents?gate=${gate.id}`}>
            See all {gate.agents.length} agents
          </TextLink>
        </p>
      )}
      <p className="max-w-2xl text-[13px] text-muted">
        Reeflex’s own hook for Claude Code never waits for the portal. It turns a hold into a prompt
        on the developer’s machine, so a decision here neither releases nor stops that call. Connect
        Claude Code from this page to have it wait.
      </p>
      {mint.data && mint.variables === "agent" && (
        <ConnectAgentDialog gate={gate} token={mint.data} onClose={() => mint.reset()} />
      )}
      {mint.data && mint.variables === "gate" && (
        <ConnectDialog
          title="One-time token"
          connection={{ gateId: gate.id, token: mint.data }}
          onClose={() => mint.reset()}
        />
      )}
    </Section>
  );
}
