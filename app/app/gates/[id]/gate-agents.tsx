import { type ReactNode, useState } from "react";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Prose } from "@/components/ui/marked-text";
import { ErrorNotice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { Row, Rows } from "@/components/ui/rows";
import { Ago, TimeLeft } from "@/components/ui/time";
import type { AgentItem, GateDetail } from "@/lib/core/protocol/gates-api";
import { agentTitle } from "@/lib/core/wording/connect-words";
import { post } from "../../../_data/api";
import { useWrite } from "../../../_data/hooks";
import { useMay, usePortal } from "../../../_data/portal-context";
import { ConfirmButton } from "../../confirm-button";
import { ConnectAgentDialog } from "../connect-agent-dialog";
import { ConnectDialog } from "../connect-dialog";

const PURPOSES = { agent: "Agent", gate: "Gate’s machine" };
/** A team has several agents each, and the way to pause them lies below this list. */
const FIRST_SHOWN = 10;

export function GateAgents({ gate }: { gate: GateDetail }): ReactNode {
  const me = usePortal().member.id;
  const mayRead = useMay("read");
  const mayConnect = useMay("connect_own_agents");
  const mayManage = useMay("manage_gates");
  const mayEnd = (owner: { id: string }): boolean => mayManage || (mayConnect && owner.id === me);
  const withdraw = useWrite((id: string) =>
    post("/api/v1/registration-tokens/{id}/withdraw", { id }),
  );
  const mint = useWrite((purpose: AgentItem["purpose"]) =>
    post("/api/v1/gates/{id}/registration-tokens", { id: gate.id, body: { purpose } }),
  );
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll ? gate.agents : gate.agents.slice(0, FIRST_SHOWN);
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
      <ErrorNotice error={mint.error ?? withdraw.error} />
      <Rows
        whenEmpty={mayRead ? "No agent is connected." : "You have connected no agent to this gate."}
      >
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
          ...shown.map((agent) => (
            <Row
              key={agent.id}
              title={
                <>
                  {agent.member.email}{" "}
                  <Badge>
                    {agent.kind === null ? PURPOSES[agent.purpose] : agentTitle(agent.kind)}
                  </Badge>{" "}
                  {agent.machine !== null && (
                    <span className="font-normal text-muted">
                      says it is on <Prose>{agent.machine}</Prose>
                    </span>
                  )}
                </>
              }
              note={
                <AgentNote
                  agent={agent}
                  seesCalls={agent.purpose === "agent" && gate.core_url === null}
                />
              }
            >
              {mayEnd(agent.member) && (
                <ConfirmButton
                  label="Disconnect"
                  title="Disconnect this agent?"
                  confirm="Revoke its credential"
                  onConfirm={() => post("/api/v1/agents/{id}/revoke", { id: agent.id })}
                >
                  Its credential stops working at once.
                  {agent.purpose === "gate" &&
                    " That machine also holds the gate’s own secrets: to shut it out, rotate them too."}
                </ConfirmButton>
              )}
            </Row>
          )),
        ]}
      </Rows>
      {gate.agents.length > FIRST_SHOWN && (
        <Button className="justify-self-start" onClick={() => setShowsAll(!showsAll)}>
          {showsAll
            ? `Show only the newest ${FIRST_SHOWN}`
            : `Show all ${gate.agents.length} agents`}
        </Button>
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

function AgentNote({
  agent: { created_at, last_used_at, first_call_at, token_stub, hello, kind },
  seesCalls,
}: {
  agent: AgentItem;
  seesCalls: boolean;
}): ReactNode {
  const report =
    hello &&
    (kind === null
      ? [hello.agent_kind, hello.client_version, hello.action, hello.verdict, hello.rule]
      : [hello.client_version, hello.action, hello.verdict]
    )
      .filter(Boolean)
      .join(" · ");
  return (
    <>
      {first_call_at ? (
        <>
          Connected <Ago at={first_call_at} />
        </>
      ) : (
        <>
          Token used <Ago at={created_at} />
          {seesCalls && ", but the agent has not called yet"}
        </>
      )}{" "}
      ·{" "}
      {last_used_at ? (
        <>
          credential last used <Ago at={last_used_at} />
        </>
      ) : (
        "credential not used yet"
      )}{" "}
      · <code className="text-xs">{token_stub}</code>
      {report && (
        <p>
          Its own report, which is not evidence: <Prose>{report}</Prose>
        </p>
      )}
    </>
  );
}
