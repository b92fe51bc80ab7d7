import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { TextLink } from "@/components/ui/links";
import { Prose } from "@/components/ui/marked-text";
import { Ago } from "@/components/ui/time";
import { counted } from "@/lib/core/base/numbers";
import type { AgentReport, ConnectedAgent } from "@/lib/core/protocol/agents-api";
import { agentTitle } from "@/lib/core/wording/connect-words";
import { post } from "../../_data/api";
import { useMay, usePortal } from "../../_data/portal-context";
import { ConfirmButton } from "../confirm-button";
import { concernsOf } from "./concerns";

/** Last calls and doctor's findings are not logged, so no commit announces them. */
export const UNLOGGED = { everyMs: 5000 };
export const PURPOSES = { agent: "Agent", gate: "Gate’s machine" };

const FINDING_WORDS = { ok: "OK", note: "Note", problem: "Problem" };
const STANDINGS = {
  current: "current",
  behind: "behind",
  newer: "newer than the portal’s",
  other: "another build",
};

export function useMayDisconnect(): (owner: { id: string }) => boolean {
  const me = usePortal().member.id;
  const mayConnect = useMay("connect_own_agents");
  const mayManage = useMay("manage_gates");
  return (owner) => mayManage || (mayConnect && owner.id === me);
}

interface Props {
  agent: ConnectedAgent;
  /** False on the gate's own page. */
  namesGate?: boolean;
}

export function AgentRow({ agent, namesGate = true }: Props): ReactNode {
  const { id, member, kind, purpose, machine } = agent;
  const mayDisconnect = useMayDisconnect();
  const concerns = concernsOf(agent);
  return (
    <li className="grid grid-cols-[minmax(0,1fr)_auto] gap-x-4 gap-y-1.5 px-4 py-3">
      <div className="min-w-0 self-center wrap-anywhere">
        <span className="font-medium">{member.email}</span>{" "}
        <span className="inline-block">
          <Badge>{kind === null ? PURPOSES[purpose] : agentTitle(kind)}</Badge>
        </span>{" "}
        {machine !== null && (
          <span className="text-muted">
            says it is on <Prose>{machine}</Prose>
          </span>
        )}
      </div>
      <div>
        {mayDisconnect(member) && (
          <ConfirmButton
            label="Disconnect"
            title="Disconnect this agent?"
            confirm="Revoke its credential"
            onConfirm={() => post("/api/v1/agents/{id}/revoke", { id })}
          >
            Its credential stops working at once.
            {purpose === "gate" &&
              " That machine also holds the gate’s own secrets: to shut it out, rotate them too."}
          </ConfirmButton>
        )}
      </div>
      <div className="col-span-2 grid grid-cols-1 gap-1.5 text-[13px]">
        {concerns.map(({ name, tone, words }) => (
          <p key={name}>
            <Badge tone={tone}>{name}</Badge> {words}
          </p>
        ))}
        <Facts agent={agent} namesGate={namesGate} />
        <Details agent={agent} />
      </div>
    </li>
  );
}

function Facts({ agent, namesGate }: Props): ReactNode {
  const { last_call_at, reported, gate } = agent;
  const client = reported?.client;
  return (
    <dl className="grid grid-cols-2 gap-x-4 gap-y-1 lg:grid-cols-4">
      <Fact name="Last call">{last_call_at ? <Ago at={last_call_at} /> : "None yet"}</Fact>
      <Fact name="Last report">
        {reported ? <Ago at={reported.at} /> : "None"}
        {reported?.hook === "sound" && ", hook in place"}
      </Fact>
      <Fact name="Client">
        {client ? `${client.version}, ${STANDINGS[client.standing]}` : "Not reported"}
      </Fact>
      {namesGate && (
        <Fact name="Gate">
          <TextLink href={`/app/gates/${gate.id}`}>
            <Prose>{gate.name}</Prose>
          </TextLink>
        </Fact>
      )}
    </dl>
  );
}

function Fact({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <div className="min-w-0 wrap-anywhere">
      <dt className="text-xs text-muted">{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}

function Details({ agent }: { agent: ConnectedAgent }): ReactNode {
  const { reported, created_at, token_stub, hello } = agent;
  const test = [hello?.agent_kind, hello?.client_version, hello?.action, hello?.verdict];
  return (
    <details>
      <summary className="w-fit cursor-pointer py-0.5 text-muted hover:text-ink">
        <DoctorSummary doctor={reported?.doctor} />
      </summary>
      <ul className="mt-1 grid grid-cols-1 gap-1 wrap-anywhere">
        {reported?.doctor?.findings.map(({ status, detail }, position) => (
          <li key={position}>
            <Badge tone={status === "problem" ? "urgent" : "neutral"}>
              {FINDING_WORDS[status]}
            </Badge>{" "}
            <Prose>{detail}</Prose>
          </li>
        ))}
        <li className="text-muted">
          Connected <Ago at={created_at} /> · <code className="text-xs">{token_stub}</code>
          {reported?.client && ` · build ${reported.client.build.slice(0, 8)}`}
        </li>
        {hello && (
          <li className="text-muted">
            Its own report of its first decision: <Prose>{test.filter(Boolean).join(" · ")}</Prose>
          </li>
        )}
      </ul>
    </details>
  );
}

function DoctorSummary({ doctor }: { doctor?: AgentReport["doctor"] }): ReactNode {
  if (!doctor) return "No report from doctor";
  const problems = doctor.findings.filter(({ status }) => status === "problem").length;
  return (
    <>
      Doctor found {problems === 0 ? "no problem" : counted(problems, "problem")}{" "}
      <Ago at={doctor.at} />
      {doctor.outdated && ", before the last change there"}
    </>
  );
}
