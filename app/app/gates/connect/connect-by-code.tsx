"use client";

import type { ReactNode } from "react";
import { TextField } from "@/components/ui/field";
import { Form } from "@/components/ui/form";
import { Notice } from "@/components/ui/notice";
import { BackLink, Page } from "@/components/ui/page";
import { Loaded } from "@/components/ui/states";
import type { GateItem } from "@/lib/core/protocol/gates-api";
import { post } from "../../../_data/api";
import { useRead, useWrite } from "../../../_data/hooks";
import { useMay } from "../../../_data/portal-context";
import { AnswerCode } from "./answer-code";

export function ConnectByCode(): ReactNode {
  const gates = useRead("/api/v1/gates");
  return (
    <Page above={<BackLink href="/app/gates">Gates</BackLink>} title="Connect a machine">
      <div className="grid max-w-lg grid-cols-1 gap-4">
        <Loaded what="the gates" read={gates}>
          {({ items }) => <Steps gates={items.filter(({ takes_codes }) => takes_codes)} />}
        </Loaded>
      </div>
    </Page>
  );
}

/** The code is never taken from the address, since a link that held it would be a ready lure. */
function Steps({ gates }: { gates: GateItem[] }): ReactNode {
  const mayConnect = useMay("connect_own_agents");
  const lookUp = useWrite((code: string) =>
    post("/api/v1/connect-codes/lookup", { body: { code } }),
  );
  if (!mayConnect) return <Notice>Your role cannot have agents, so it cannot connect any.</Notice>;
  if (gates.length === 0) {
    return <Notice>No gate takes codes. An admin turns that on, on a gate’s page.</Notice>;
  }
  if (lookUp.isSuccess) {
    const { variables, data, reset } = lookUp;
    return <AnswerCode code={variables} request={data} gates={gates} onRestart={reset} />;
  }
  return (
    <Form submit="Continue" state={lookUp} onSubmit={({ code = "" }) => lookUp.mutate(code)}>
      <TextField
        label="Code"
        name="code"
        required
        autoFocus
        autoComplete="off"
        autoCapitalize="characters"
        spellCheck={false}
        placeholder="XXXX-XXXX"
        className="control w-full font-mono tracking-widest uppercase"
        hint="Type only a code that your own terminal shows, after you ran connect there. Never one that somebody sent you."
      />
    </Form>
  );
}
