import type { ReactNode } from "react";
import { FormDialog } from "@/components/ui/dialog";
import { TextField } from "@/components/ui/field";
import { SSO_DEFAULTS } from "@/lib/core/protocol/sso";
import type { SsoSettings } from "@/lib/core/protocol/sso-api";
import { post } from "../../_data/api";
import { useWrite } from "../../_data/hooks";
import { useAsOpened } from "../../_data/use-as-opened";

const AS_TYPED = { autoComplete: "off", autoCapitalize: "none", spellCheck: false };

export function ProviderDialog({
  settings: current,
  onClose,
}: {
  settings: SsoSettings | null;
  onClose(): void;
}): ReactNode {
  const settings = useAsOpened(current);
  const save = useWrite(
    ({
      issuer = "",
      client_id = "",
      client_secret,
      scopes,
      groups_claim,
    }: Record<string, string>) =>
      post("/api/v1/sso", {
        body: {
          ...settings,
          issuer,
          client_id,
          scopes,
          groups_claim,
          client_secret: client_secret?.trim() || undefined,
          based_on: settings ?? {},
        },
      }),
  );
  const { scopes, groups_claim } = settings ?? SSO_DEFAULTS;
  return (
    <FormDialog
      title="Identity provider"
      submit="Check and save"
      state={save}
      onSubmit={(values) => save.mutate(values, { onSuccess: onClose })}
      onClose={onClose}
    >
      <TextField
        label="Issuer"
        name="issuer"
        type="url"
        required
        {...AS_TYPED}
        defaultValue={settings?.issuer}
        hint="The address before /.well-known/openid-configuration."
      />
      <TextField
        label="Client id"
        name="client_id"
        required
        {...AS_TYPED}
        defaultValue={settings?.client_id}
      />
      <TextField
        label="Client secret"
        name="client_secret"
        type="password"
        autoComplete="new-password"
        required={!settings}
        hint={
          settings
            ? "Leave it empty to keep the present one."
            : "It is stored encrypted, and never shown again."
        }
      />
      <TextField
        label="Scopes"
        name="scopes"
        required
        {...AS_TYPED}
        defaultValue={scopes}
        hint="Some providers send groups only with the scope groups."
      />
      <TextField
        label="Groups claim"
        name="groups_claim"
        required
        {...AS_TYPED}
        defaultValue={groups_claim}
        hint={
          "A name, or a path such as realm_access.roles." +
          (settings?.groups.length ? " A sign-in that lacks this claim is refused." : "")
        }
      />
    </FormDialog>
  );
}
