"use client";

import { type ReactNode, useState } from "react";
import { ROLE_WORDS } from "@/components/people/role-words";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { CopyBlock } from "@/components/ui/copy-block";
import { Fact, Facts } from "@/components/ui/facts";
import { Prose } from "@/components/ui/marked-text";
import { Page, Section } from "@/components/ui/page";
import { Row, Rows } from "@/components/ui/rows";
import { Loaded } from "@/components/ui/states";
import type { SsoSettings } from "@/lib/core/protocol/sso-api";
import { useRead } from "../../_data/hooks";
import { useMay } from "../../_data/portal-context";
import { GroupsDialog } from "./groups-dialog";
import { ProviderDialog } from "./provider-dialog";
import { Requirement } from "./requirement";

export function SingleSignOn(): ReactNode {
  const state = useRead("/api/v1/sso");
  return (
    <Page
      title="Single sign-on"
      lead="Members sign in through your OpenID Connect provider, whose groups can set their roles and teams."
    >
      <Loaded what="the settings" read={state}>
        {({ redirect_uri, settings, signed_in_by_sso }) => (
          <>
            <Provider settings={settings} redirectUri={redirect_uri} />
            {settings && <Groups settings={settings} />}
            {settings && <Requirement settings={settings} isSignedInBySso={signed_in_by_sso} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Provider({
  settings,
  redirectUri,
}: {
  settings: SsoSettings | null;
  redirectUri: string;
}): ReactNode {
  const [isEditing, setEditing] = useState(false);
  const edit = useMay("manage_members") && (
    <Button look={settings ? "plain" : "primary"} onClick={() => setEditing(true)}>
      {settings ? "Edit the provider" : "Set up a provider"}
    </Button>
  );
  return (
    <Section
      title="Provider"
      lead={
        !settings &&
        "None yet. First register a web application at your provider, with this redirect URI."
      }
      action={edit}
    >
      <div className="grid grid-cols-1 gap-4 rounded-lg border px-4 py-3">
        {settings && (
          <Facts>
            {Object.entries({
              Issuer: settings.issuer,
              "Client id": settings.client_id,
              Scopes: settings.scopes,
              "Groups claim": settings.groups_claim,
            }).map(([name, value]) => (
              <Fact key={name} name={name} isCode>
                <Prose>{value}</Prose>
              </Fact>
            ))}
          </Facts>
        )}
        <div className="grid grid-cols-1 gap-1.5 pb-1">
          <p className="text-muted">Redirect URI</p>
          <CopyBlock label="Redirect URI">{redirectUri}</CopyBlock>
        </div>
      </div>
      {isEditing && <ProviderDialog settings={settings} onClose={() => setEditing(false)} />}
    </Section>
  );
}

function Groups({ settings }: { settings: SsoSettings }): ReactNode {
  const [isEditing, setEditing] = useState(false);
  const edit = useMay("manage_members") && (
    <Button onClick={() => setEditing(true)}>Edit groups</Button>
  );
  return (
    <Section
      title="Groups"
      lead={
        "They apply at each single sign-on, and the highest role wins. Someone new needs a " +
        "group that gives a role, or an invitation. Names must match exactly, letter case " +
        "too; the server’s output lists the groups of each sign-in."
      }
      action={edit}
    >
      <Rows whenEmpty="No group is mapped, so only members and invited people can sign in.">
        {settings.groups.map(({ group, role, teams }) => (
          <Row
            key={group}
            title={
              <>
                <Prose>{group}</Prose> {role && <Badge>{ROLE_WORDS[role].name}</Badge>}
              </>
            }
            note={
              teams.length > 0 && (
                <>
                  Teams: <bdi>{teams.join(", ")}</bdi>
                </>
              )
            }
          />
        ))}
      </Rows>
      {isEditing && <GroupsDialog settings={settings} onClose={() => setEditing(false)} />}
    </Section>
  );
}
