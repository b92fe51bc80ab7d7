import { type ReactNode, useId, useState } from "react";
import { CheckField, SelectField, TextField } from "@/components/ui/field";
import type { ChannelItem, ChannelType, MailSecurity } from "@/lib/core/protocol/channels-api";
import { limits } from "@/lib/core/protocol/limits";
import { CHANNEL_WORDS } from "./channel-words";

const PLAIN = { autoComplete: "off", autoCapitalize: "none", spellCheck: false };
const USUAL_PORTS = { starttls: 587, tls: 465, none: 25 };

/**
 * With `channel` they show its settings. Its secrets are never shown, and stay if their fields are
 * left empty.
 */
export function ChannelFields({
  type,
  channel,
}: {
  type: ChannelType;
  channel?: ChannelItem;
}): ReactNode {
  const hasUrl = type === "slack" || type === "webhook";
  const urlHint =
    type === "slack"
      ? "In Slack, make an app, turn on Incoming Webhooks, and add one for the channel."
      : "Requests are signed as Standard Webhooks. You get the secret next.";
  return (
    <>
      {hasUrl && (
        <TextField
          label={type === "slack" ? "Incoming webhook URL" : "URL"}
          name="url"
          type="url"
          required={!channel}
          placeholder={
            channel
              ? `${channel.destination}/…`
              : type === "slack"
                ? "https://hooks.slack.com/services/…"
                : "https://"
          }
          hint={channel ? "Leave it empty to keep the URL that is stored." : urlHint}
          {...PLAIN}
        />
      )}
      {type === "smtp" && <MailFields smtp={channel?.smtp ?? null} />}
      <TextField
        label={channel ? "Name" : "Name (optional)"}
        name="name"
        defaultValue={channel?.name}
        required={Boolean(channel)}
        placeholder={type === "slack" ? "#approvals" : undefined}
        maxLength={limits.nameCharacters}
        autoComplete="off"
      />
      <div className="grid gap-2.5">
        {hasUrl && (
          <CheckField
            label="Send holds whose rules name no channel"
            hint="Otherwise it gets only the holds of rules that name it."
            name="catch_all"
            defaultChecked={channel?.catch_all ?? true}
          />
        )}
        <CheckField
          label="Include the command"
          hint="Likely secrets are masked. What has been sent cannot be erased."
          name="include_command"
          defaultChecked={channel?.include_command}
        />
        <CheckField
          label="Send a signed checkpoint daily"
          hint={CHANNEL_WORDS[type].checkpoint}
          name="daily_checkpoint"
          defaultChecked={channel?.daily_checkpoint}
        />
        {channel?.type === "webhook" && (
          <CheckField
            label="Replace the signing secret"
            hint="The old one stops being used at once."
            name="new_secret"
          />
        )}
      </div>
    </>
  );
}

function MailFields({ smtp }: { smtp: ChannelItem["smtp"] }): ReactNode {
  const [security, setSecurity] = useState<MailSecurity>(smtp?.security ?? "starttls");
  const [hasLogin, setHasLogin] = useState(smtp?.has_login ?? false);
  const certificateId = useId();
  const secret = {
    required: !smtp?.has_login,
    placeholder: smtp?.has_login ? "Unchanged" : undefined,
  };
  return (
    <>
      <TextField
        label="Server"
        name="host"
        defaultValue={smtp?.host}
        placeholder="smtp.example.com"
        required
        {...PLAIN}
      />
      <div className="grid grid-cols-[minmax(0,1fr)_6rem] items-start gap-3">
        <SelectField
          label="Security"
          name="security"
          value={security}
          onChange={({ target }) => setSecurity(target.value as MailSecurity)}
          hint={security === "none" && "Messages and the login travel unencrypted."}
        >
          <option value="starttls">STARTTLS</option>
          <option value="tls">TLS</option>
          <option value="none">None</option>
        </SelectField>
        <TextField
          key={security}
          label="Port"
          name="port"
          type="number"
          min={1}
          max={65_535}
          required
          defaultValue={security === smtp?.security ? smtp.port : USUAL_PORTS[security]}
        />
      </div>
      <TextField
        label="Sender"
        name="from"
        inputMode="email"
        defaultValue={smtp?.from}
        placeholder="holdpoint@example.com"
        required
        {...PLAIN}
      />
      <CheckField
        label="The server needs a login"
        name="has_login"
        checked={hasLogin}
        onChange={({ target }) => setHasLogin(target.checked)}
      />
      {hasLogin && (
        <div className="grid grid-cols-2 gap-3">
          <TextField label="User name" name="username" {...secret} {...PLAIN} />
          <TextField
            label="Password"
            name="password"
            type="password"
            autoComplete="new-password"
            {...secret}
          />
        </div>
      )}
      {security !== "none" && (
        <details open={Boolean(smtp?.certificate)}>
          <summary className="min-h-6 text-muted">The server has a private certificate</summary>
          <label htmlFor={certificateId} className="my-1.5 block font-medium">
            Certificate to trust, in PEM
          </label>
          <textarea
            id={certificateId}
            name="certificate"
            rows={3}
            defaultValue={smtp?.certificate ?? ""}
            placeholder="-----BEGIN CERTIFICATE-----"
            className="control w-full py-1.5 font-mono"
            {...PLAIN}
          />
        </details>
      )}
    </>
  );
}

/** What the API takes, from what these fields hold. */
export function channelBodyOf(type: ChannelType, values: Record<string, string>): object {
  const given = (name: string): string | undefined => values[name]?.trim() || undefined;
  const common = {
    type,
    name: given("name"),
    include_command: "include_command" in values,
    daily_checkpoint: "daily_checkpoint" in values,
  };
  if (type === "push") return common;
  if (type !== "smtp") {
    return {
      ...common,
      url: given("url"),
      catch_all: "catch_all" in values,
      new_secret: "new_secret" in values || undefined,
    };
  }
  const login =
    "has_login" in values
      ? { username: given("username"), password: values.password || undefined }
      : { username: null };
  return {
    ...common,
    ...login,
    host: values.host,
    port: Number(values.port),
    security: values.security,
    from: values.from,
    certificate: given("certificate") ?? null,
  };
}
