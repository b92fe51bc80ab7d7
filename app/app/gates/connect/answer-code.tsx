import type { ReactNode } from "react";
import { Button, ignoreSecondClick } from "@/components/ui/button";
import { Fact, Facts } from "@/components/ui/facts";
import { CheckField, SelectField, valuesOf } from "@/components/ui/field";
import { Prose } from "@/components/ui/marked-text";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { Ago, TimeLeft } from "@/components/ui/time";
import { listed } from "@/lib/core/base/numbers";
import type { CodeRequest } from "@/lib/core/protocol/connect-api";
import type { GateItem } from "@/lib/core/protocol/gates-api";
import { agentTitle } from "@/lib/core/wording/connect-words";
import { post } from "../../../_data/api";
import { useWrite } from "../../../_data/hooks";
import { usePortal } from "../../../_data/portal-context";
import { Confirmed, Outcome, StepHeading } from "./outcome";

const ELSEWHERE =
  "It is at another network address than this browser. That is usual for a server, a VPN or a " +
  "phone. It is also how a code from somebody else would look.";
const HIDDEN =
  "A proxy hides where the machine is, so a code from somebody else would look just like yours. " +
  "An admin can mend that with HOLDPOINT_TRUSTED_PROXIES.";

export function AnswerCode({
  code,
  request,
  gates,
  onRestart,
}: {
  code: string;
  request: CodeRequest;
  gates: GateItem[];
  onRestart(): void;
}): ReactNode {
  const { email } = usePortal().member;
  const confirm = useWrite((gate: string) =>
    post("/api/v1/connect-codes/confirm", { body: { code, gate } }),
  );
  const refuse = useWrite(() => post("/api/v1/connect-codes/refuse", { body: { code } }));
  if (confirm.isSuccess) {
    return <Confirmed gateId={confirm.variables} tokenId={confirm.data.registration_token} />;
  }
  if (refuse.isSuccess) {
    return (
      <Outcome title="Refused">
        Nothing was connected, and the code no longer works. If somebody sent it to you, tell an
        admin.
      </Outcome>
    );
  }
  const isBusy = confirm.isPending || refuse.isPending;
  const error = confirm.error ?? refuse.error;
  return (
    <form
      className="grid grid-cols-1 gap-4"
      onSubmit={(event) => {
        event.preventDefault();
        if (!isBusy) confirm.mutate(valuesOf(event.currentTarget).gate ?? "");
      }}
    >
      <div className="flex items-center justify-between gap-2">
        <StepHeading>Is this your machine?</StepHeading>
        <TimeLeft until={request.expires_at} />
      </div>
      <MachineFacts request={request} />
      {request.address !== request.your_address && (
        <>
          <Notice tone="urgent">{request.your_address === null ? HIDDEN : ELSEWHERE}</Notice>
          <CheckField required label="I ran connect on that machine myself, just now" />
        </>
      )}
      <SelectField
        label="Gate"
        name="gate"
        required
        hint={`Whatever these agents ask for will be recorded as asked by ${email}.`}
      >
        {gates.length > 1 && <option value="">Choose a gate</option>}
        {gates.map(({ id, label }) => (
          <option key={id} value={id}>
            {label}
          </option>
        ))}
      </SelectField>
      <ErrorNotice error={error} />
      <div className="flex flex-wrap gap-2">
        <Button type="submit" look="primary" aria-busy={confirm.isPending}>
          Connect as my agents
        </Button>
        <Button
          aria-busy={refuse.isPending}
          onClick={(event) => {
            ignoreSecondClick(event);
            if (!isBusy && !event.defaultPrevented) refuse.mutate();
          }}
        >
          Refuse
        </Button>
        {error && (
          <Button look="quiet" onClick={onRestart}>
            Type another code
          </Button>
        )}
      </div>
    </form>
  );
}

function MachineFacts({ request }: { request: CodeRequest }): ReactNode {
  const { machine, agents, address, your_address, asked_at } = request;
  return (
    <div className="grid grid-cols-1 gap-2 rounded-lg border px-4 py-3">
      <Facts>
        <Fact name="Calls itself">
          <Prose>{machine}</Prose>
        </Fact>
        <Fact name="Says it has">{listed(agents.map(agentTitle), "and")}</Fact>
        <Fact name="Address">
          {your_address === null ? "Not known" : <code className="text-[13px]">{address}</code>}
          {address === your_address && ", the same as this browser’s"}
        </Fact>
        {your_address !== null && address !== your_address && (
          <Fact name="This browser" isCode>
            {your_address}
          </Fact>
        )}
        <Fact name="Asked">
          <Ago at={asked_at} />
        </Fact>
      </Facts>
      <p className="text-xs text-muted">Any machine can claim any name and agents.</p>
    </div>
  );
}
