import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { ErrorNotice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { Row, Rows } from "@/components/ui/rows";
import { Loaded } from "@/components/ui/states";
import { Ago, Time } from "@/components/ui/time";
import type { SessionItem } from "@/lib/core/protocol/people-api";
import { post } from "../../_data/api";
import { deviceOf } from "../../_data/device-name";
import { useRead, useWrite } from "../../_data/hooks";

const METHODS: Record<SessionItem["method"], string> = {
  password: "with a password,",
  sso: "by single sign-on,",
  passkey_sign_in: "with a passkey,",
};

export function Sessions(): ReactNode {
  const sessions = useRead("/api/v1/me/sessions");
  const end = useWrite((id: string) => post("/api/v1/me/sessions/{id}/revoke", { id }));
  return (
    <Section
      title="Sessions"
      lead="Where you are signed in. Each lasts 14 days, or 12 hours if it began with single sign-on."
    >
      <ErrorNotice error={end.error} />
      <Loaded what="your sessions" read={sessions}>
        {({ items }) => (
          <Rows>
            {items.map(({ id, current, method, user_agent, address, created_at, last_seen_at }) => (
              <Row
                key={id}
                title={
                  <>
                    <span title={user_agent}>{deviceOf(user_agent)}</span>{" "}
                    {current && <Badge>This one</Badge>}
                  </>
                }
                note={
                  <>
                    Signed in {METHODS[method]} <Time at={created_at} /> from {address}
                    {!current && (
                      <>
                        {" "}
                        · last seen <Ago at={last_seen_at} />
                      </>
                    )}
                  </>
                }
              >
                {!current && <Button onClick={() => end.mutate(id)}>End session</Button>}
              </Row>
            ))}
          </Rows>
        )}
      </Loaded>
    </Section>
  );
}
