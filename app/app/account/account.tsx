"use client";

import { LogOut } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useMutation } from "@tanstack/react-query";
import { NewPasswordField } from "@/components/people/new-password-field";
import { ROLE_WORDS } from "@/components/people/role-words";
import { signInFailure } from "@/components/people/sign-in-failures";
import { Button } from "@/components/ui/button";
import { FormDialog } from "@/components/ui/dialog";
import { TextField } from "@/components/ui/field";
import { ErrorNotice } from "@/components/ui/notice";
import { Page } from "@/components/ui/page";
import { Row, Rows } from "@/components/ui/rows";
import type { OwnSignIn } from "@/lib/core/protocol/sso-api";
import { post } from "../../_data/api";
import { useWrite } from "../../_data/hooks";
import { usePortal } from "../../_data/portal-context";
import { useSideRead } from "../../_data/side-reads";
import { signOutAndLeave } from "../../_data/sign-out";
import { useUrlParams } from "../../_data/url-state";
import { ApiTokens } from "./api-tokens";
import { LinkButton } from "./link-button";
import { OutcomesRow } from "./outcomes-row";
import { Passkeys } from "./passkeys";
import { Sessions } from "./sessions";
import { SlackRow } from "./slack-link";

export function Account(): ReactNode {
  const { member } = usePortal();
  const ways = useSideRead("/api/v1/me/sign-in", "your ways of signing in");
  const linkFailure = useUrlParams().get("error");
  const leave = useMutation({ mutationFn: signOutAndLeave });
  const signOutButton = (
    <Button onClick={() => leave.mutate()}>
      <LogOut aria-hidden /> Sign out
    </Button>
  );
  return (
    <Page title="Account" action={signOutButton}>
      <ErrorNotice
        error={
          leave.error && new Error("The server cannot be reached, so you are still signed in.")
        }
      />
      <ErrorNotice error={linkFailure ? new Error(signInFailure(linkFailure)) : null} />
      <Rows>
        <Row
          title={member.email}
          note={
            `${ROLE_WORDS[member.role].name}. ${ROLE_WORDS[member.role].may}` +
            (member.teams.length > 0 ? ` Teams: ${member.teams.join(", ")}.` : "")
          }
        />
        {ways?.password && !ways.sso?.required && <PasswordRow />}
        {ways?.sso && <SsoRow sso={ways.sso} />}
        <SlackRow />
        <OutcomesRow />
      </Rows>
      <Passkeys ways={ways} />
      <ApiTokens />
      <Sessions />
    </Page>
  );
}

function PasswordRow(): ReactNode {
  const [isChanging, setChanging] = useState(false);
  const change = useWrite(({ current_password = "", new_password = "" }: Record<string, string>) =>
    post("/api/v1/me/password", { body: { current_password, new_password } }),
  );
  return (
    <Row
      title="Password"
      note={
        change.isSuccess ? (
          <span role="status">Changed. Your other sessions have ended.</span>
        ) : (
          "Changing it ends your other sessions."
        )
      }
    >
      <Button
        onClick={() => {
          change.reset();
          setChanging(true);
        }}
      >
        Change password
      </Button>
      {isChanging && (
        <FormDialog
          title="Change password"
          submit="Save"
          state={change}
          onSubmit={(values) => change.mutate(values, { onSuccess: () => setChanging(false) })}
          onClose={() => setChanging(false)}
        >
          <TextField
            label="Current password"
            name="current_password"
            type="password"
            autoComplete="current-password"
            required
          />
          <NewPasswordField label="New password" name="new_password" />
        </FormDialog>
      )}
    </Row>
  );
}

function SsoRow({ sso }: { sso: NonNullable<OwnSignIn["sso"]> }): ReactNode {
  const { host } = new URL(sso.issuer);
  return (
    <Row
      title="Single sign-on"
      note={
        sso.linked
          ? `Linked to your account at ${host}.`
          : `Link your account at ${host} to sign in with it. Its groups may then set your role and teams.`
      }
    >
      {!sso.linked && <LinkButton destination="/app/account">Link my account</LinkButton>}
    </Row>
  );
}
