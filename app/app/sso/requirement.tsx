import { type ReactNode, useState } from "react";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { FormDialog } from "@/components/ui/dialog";
import { Section } from "@/components/ui/page";
import { Row, Rows } from "@/components/ui/rows";
import type { SsoSettings } from "@/lib/core/protocol/sso-api";
import { post } from "../../_data/api";
import { useWrite } from "../../_data/hooks";
import { useMay } from "../../_data/portal-context";
import { useAsOpened } from "../../_data/use-as-opened";
import { LinkButton } from "../account/link-button";
import { ConfirmButton } from "../confirm-button";

export function Requirement({
  settings,
  isSignedInBySso,
}: {
  settings: SsoSettings;
  isSignedInBySso: boolean;
}): ReactNode {
  const mayManage = useMay("manage_members");
  const [isAsking, setAsking] = useState(false);
  const { required } = settings;
  const advice =
    mayManage && !isSignedInBySso ? " To require it, first show that it works for you." : "";
  const note = required
    ? "Passwords and passkeys sign nobody in."
    : `Passwords and passkeys work too.${advice}`;
  return (
    <Section title="Who must use it">
      <Rows>
        <Row
          title={
            <>
              Single sign-on <Badge>{required ? "Required" : "Optional"}</Badge>
            </>
          }
          note={note}
        >
          {mayManage &&
            (isSignedInBySso ? (
              <Button onClick={() => setAsking(true)}>
                {required ? "Make it optional" : "Require it"}
              </Button>
            ) : (
              <LinkButton destination="/app/sso">Sign in through it</LinkButton>
            ))}
        </Row>
        {mayManage && (
          <Row
            title="Turn it off"
            note="Forgets these settings and the client secret. Members keep their roles and teams."
          >
            <ConfirmButton
              label="Turn off"
              title="Turn single sign-on off?"
              confirm="Turn it off"
              onConfirm={() => post("/api/v1/sso/remove")}
            >
              Other people’s sessions that began with it end. Members who have no password or
              passkey cannot sign in until it is back.
            </ConfirmButton>
          </Row>
        )}
      </Rows>
      {isAsking && <ChangeRequirement settings={settings} onClose={() => setAsking(false)} />}
    </Section>
  );
}

function ChangeRequirement({
  settings,
  onClose,
}: {
  settings: SsoSettings;
  onClose(): void;
}): ReactNode {
  const opened = useAsOpened(settings);
  const required = !opened.required;
  const save = useWrite(() =>
    post("/api/v1/sso", { body: { ...opened, required, based_on: opened } }),
  );
  return (
    <FormDialog
      title={required ? "Require single sign-on?" : "Make single sign-on optional?"}
      submit={required ? "Require it for everyone" : "Allow passwords and passkeys"}
      look="risky"
      state={save}
      onSubmit={() => save.mutate(undefined, { onSuccess: onClose })}
      onClose={onClose}
    >
      {required ? (
        <p>
          Sessions that began with a password or a passkey end now. Passkeys still sign decisions,
          and API tokens still work. If the provider breaks, run{" "}
          <code className="text-[13px]">holdpoint reset-password</code> on the server.
        </p>
      ) : (
        <p>
          Members can sign in with their passwords and passkeys again, even if the provider has shut
          them out.
        </p>
      )}
    </FormDialog>
  );
}
