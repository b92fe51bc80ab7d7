"use client";

import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { ROLE_WORDS } from "@/components/people/role-words";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { ErrorNotice } from "@/components/ui/notice";
import { Page, Section } from "@/components/ui/page";
import { Row, Rows } from "@/components/ui/rows";
import { Loaded } from "@/components/ui/states";
import { Time } from "@/components/ui/time";
import { post } from "../../_data/api";
import { useRead, useWrite } from "../../_data/hooks";
import { useMay } from "../../_data/portal-context";
import { useSideRead } from "../../_data/side-reads";
import { Invite } from "./member-dialogs";
import { MemberRow } from "./member-row";
import { Teams } from "./teams";

export function Members(): ReactNode {
  const members = useRead("/api/v1/members");
  const invitations = useSideRead("/api/v1/invitations", "the invitations")?.items ?? [];
  const teams = useRead("/api/v1/teams");
  const sso = useSideRead("/api/v1/sso", "the single sign-on settings")?.settings;
  const withdraw = useWrite((id: string) => post("/api/v1/invitations/{id}/withdraw", { id }));
  const [isInviting, setInviting] = useState(false);
  const mayManage = useMay("manage_members");
  const invite = mayManage && (
    <Button look="primary" onClick={() => setInviting(true)}>
      <Plus aria-hidden /> Invite a member
    </Button>
  );
  return (
    <Page
      title="Members"
      lead={
        "Admins and reviewers decide holds. Auditors read everything, and change " +
        "nothing. Developers see only their own agents’ holds."
      }
      action={invite}
    >
      <Loaded what="the members" read={members}>
        {({ items }) => {
          const admins = items.filter(({ role }) => role === "admin").length;
          return (
            <Rows>
              {items.map((member) => (
                <MemberRow
                  key={member.id}
                  member={member}
                  teams={teams.data?.items ?? []}
                  sso={sso}
                  isLastAdmin={member.role === "admin" && admins === 1}
                />
              ))}
            </Rows>
          );
        }}
      </Loaded>
      {invitations.length > 0 && (
        <Section title="Open invitations">
          <ErrorNotice error={withdraw.error} />
          <Rows>
            {invitations.map(({ id, email, role, expires_at }) => (
              <Row
                key={id}
                title={
                  <>
                    {email} <Badge>{ROLE_WORDS[role].name}</Badge>
                  </>
                }
                note={
                  <>
                    The link works until <Time at={expires_at} />
                  </>
                }
              >
                {mayManage && <Button onClick={() => withdraw.mutate(id)}>Withdraw</Button>}
              </Row>
            ))}
          </Rows>
        </Section>
      )}
      <Teams teams={teams} />
      {isInviting && <Invite onClose={() => setInviting(false)} />}
    </Page>
  );
}
