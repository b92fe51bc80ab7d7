import type { ReactNode } from "react";
import { codeConnectCommand } from "@/components/gates/commands";
import { ButtonLink } from "@/components/ui/button";
import { CopyBlock } from "@/components/ui/copy-block";
import { Section } from "@/components/ui/page";
import { Row, Rows } from "@/components/ui/rows";
import { Loaded } from "@/components/ui/states";
import { isRemoteHttp } from "@/lib/core/base/remote-http";
import type { GateDetail } from "@/lib/core/protocol/gates-api";
import { post } from "../../../_data/api";
import { useRead } from "../../../_data/hooks";
import { useMay, usePortal } from "../../../_data/portal-context";
import { ConfirmButton } from "../../confirm-button";

export function GateCodes({ gate }: { gate: GateDetail }): ReactNode {
  const mayManage = useMay("manage_gates");
  const mayConnect = useMay("connect_own_agents");
  const mayRead = useMay("read");
  const isOn = gate.takes_codes;
  if (!isOn && !mayRead) return null;
  const toggle = (): Promise<unknown> =>
    post("/api/v1/gates/{id}/codes", { id: gate.id, body: { enabled: !isOn } });
  return (
    <Section
      title="Connect by a code"
      lead="One line for the whole team, with no secret in it. It shows a short code, and whoever ran it confirms that here."
      action={isOn && mayConnect && <ButtonLink href="/app/gates/connect">Type a code</ButtonLink>}
    >
      {isOn && <TeamLine />}
      <Rows>
        {[
          <Row
            key="codes"
            title={isOn ? "On" : "Off"}
            note={
              isOn
                ? "Admins, reviewers and developers can connect their own agents this way."
                : "Agents connect to this gate only with a one-time token."
            }
          >
            {mayManage && isOn && (
              <ConfirmButton
                label="Turn off"
                title="Stop connecting by a code?"
                confirm="Turn it off"
                look="primary"
                onConfirm={toggle}
              >
                No code can be confirmed for this gate. Agents that are connected stay.
              </ConfirmButton>
            )}
            {mayManage && !isOn && (
              <ConfirmButton
                label="Turn on"
                title="Let members connect by a code?"
                confirm="Turn it on"
                look="primary"
                onConfirm={toggle}
              >
                <p>
                  Anyone who can reach the portal can then ask for a code. It does nothing until a
                  member confirms it, and never yields the gate’s secrets.
                </p>
                <p>
                  A member who is tricked into confirming somebody else’s code lets that person’s
                  agents ask in the member’s name. Each confirmation is logged.
                </p>
              </ConfirmButton>
            )}
          </Row>,
        ]}
      </Rows>
    </Section>
  );
}

function TeamLine(): ReactNode {
  const { url } = usePortal();
  const client = useRead("/api/v1/client");
  const note = isRemoteHttp(url)
    ? "Over plain HTTP it pins the client’s SHA-256, so copy it again after an upgrade. It connects only if you add --allow-http, on a network that you trust."
    : "It needs Node 20.19 or later, and curl. It stays the same after an upgrade, so it can go in your wiki.";
  return (
    <div className="grid grid-cols-1 gap-1.5">
      <Loaded what="the client" read={client}>
        {({ sha256 }) => (
          <CopyBlock label="The team’s line">{codeConnectCommand(url, sha256)}</CopyBlock>
        )}
      </Loaded>
      <p className="text-xs text-muted">It connects every agent that it finds. {note}</p>
    </div>
  );
}
