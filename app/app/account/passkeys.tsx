import { type ReactNode, useState } from "react";
import { startRegistration } from "@simplewebauthn/browser";
import { Button } from "@/components/ui/button";
import { FormDialog } from "@/components/ui/dialog";
import { TextField } from "@/components/ui/field";
import { Prose } from "@/components/ui/marked-text";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { Row, Rows } from "@/components/ui/rows";
import { Loaded } from "@/components/ui/states";
import { Ago, Time } from "@/components/ui/time";
import { limits } from "@/lib/core/protocol/limits";
import type { PasskeyItem } from "@/lib/core/protocol/people-api";
import type { OwnSignIn } from "@/lib/core/protocol/sso-api";
import { post } from "../../_data/api";
import { deviceOf } from "../../_data/device-name";
import { useRead, useWrite } from "../../_data/hooks";
import { useMay } from "../../_data/portal-context";
import { ConfirmButton } from "../confirm-button";

export function Passkeys({ ways }: { ways: OwnSignIn | undefined }): ReactNode {
  const passkeys = useRead("/api/v1/me/passkeys");
  const [isAdding, setAdding] = useState(false);
  const signIn = ways?.sso?.required
    ? "While single sign-on is required, a passkey does not sign you in."
    : "A passkey signs you in with your fingerprint, face or PIN.";
  const lead = useMay("sign_decisions")
    ? `${signIn} It can sign your decisions, so that an auditor can check that they were yours.`
    : signIn;
  return (
    <Section
      title="Passkeys"
      lead={lead}
      action={
        !ways?.passkey_problem && <Button onClick={() => setAdding(true)}>Add a passkey</Button>
      }
    >
      {ways?.passkey_problem && <Notice>{ways.passkey_problem}</Notice>}
      <Loaded what="your passkeys" read={passkeys}>
        {({ items }) => (
          <Rows whenEmpty="You have no passkeys.">
            {items.map((passkey) => (
              <PasskeyRow key={passkey.id} passkey={passkey} />
            ))}
          </Rows>
        )}
      </Loaded>
      {isAdding && <NewPasskey onClose={() => setAdding(false)} />}
    </Section>
  );
}

function PasskeyRow({
  passkey: { id, name, created_at, last_used_at },
}: {
  passkey: PasskeyItem;
}): ReactNode {
  return (
    <Row
      title={<Prose>{name}</Prose>}
      note={
        <>
          Added <Time at={created_at} as="day" /> ·{" "}
          {last_used_at ? (
            <>
              last used <Ago at={last_used_at} />
            </>
          ) : (
            "never used"
          )}
        </>
      }
    >
      <ConfirmButton
        label="Remove"
        title={
          <>
            Remove <Prose>{name}</Prose>?
          </>
        }
        confirm="Remove passkey"
        onConfirm={() => post("/api/v1/me/passkeys/{id}/remove", { id })}
      >
        It stops working at once, and your other sessions that began with a passkey end. Decisions
        that it signed still verify.
      </ConfirmButton>
    </Row>
  );
}

function NewPasskey({ onClose }: { onClose(): void }): ReactNode {
  const add = useWrite(async ({ name = "" }: Record<string, string>) => {
    const optionsJSON = await post("/api/v1/me/passkeys/options");
    const { response } = await startRegistration({ optionsJSON }).catch((error: Error) => {
      throw new Error(
        error.name === "InvalidStateError"
          ? "This device already has a passkey of yours."
          : "No passkey was made. It was cancelled, or this device cannot check a fingerprint, face or PIN.",
      );
    });
    await post("/api/v1/me/passkeys", {
      body: {
        name,
        challenge: optionsJSON.challenge,
        client_data_json: response.clientDataJSON,
        attestation_object: response.attestationObject,
      },
    });
  });
  return (
    <FormDialog
      title="New passkey"
      submit="Continue"
      state={add}
      onSubmit={(values) => add.mutate(values, { onSuccess: onClose })}
      onClose={onClose}
    >
      <TextField
        label="Name"
        name="name"
        required
        pattern=".*\S.*"
        maxLength={limits.nameCharacters}
        autoComplete="off"
        defaultValue={deviceOf(navigator.userAgent)}
        hint="It tells your passkeys apart, and stays in the log."
      />
    </FormDialog>
  );
}
