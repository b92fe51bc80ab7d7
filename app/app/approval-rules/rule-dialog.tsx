import { type ReactNode, useState } from "react";
import { CheckList } from "@/components/ui/check-list";
import { FormDialog } from "@/components/ui/dialog";
import { CheckField, TextField } from "@/components/ui/field";
import { TextLink } from "@/components/ui/links";
import { environments, verbs } from "@/lib/core/protocol/normalise";
import type { RuleBody, RuleItem } from "@/lib/core/protocol/rules-api";
import { post } from "../../_data/api";
import { useWrite } from "../../_data/hooks";
import { useAsOpened } from "../../_data/use-as-opened";
import { Reminders } from "./reminders";
import { RuleIdsField } from "./rule-ids-field";
import type { RuleOptions } from "./rule-options";
import { splitList } from "./split-list";

const BLANK: RuleBody = {
  name: "",
  match: { gate: [], environment: [], verb: [], system: [], rule: [], min_count: null },
  teams: [],
  approvals: 1,
  exclude_requester: false,
  require_passkey: false,
  allow_api_token: false,
  allow_chat: false,
  forbid_grants: false,
  channels: [],
  reminders: [],
};

export function RuleDialog({
  rule: saved,
  options,
  onClose,
}: {
  rule: RuleItem | null;
  options: RuleOptions;
  onClose(): void;
}): ReactNode {
  const opened = useAsOpened(saved);
  const [rule, setRule] = useState<RuleBody>({ ...BLANK, ...saved });
  // A channel that has been removed has no box to untick.
  const withLiveChannels = <Audience extends { channels: string[] }>(
    audience: Audience,
  ): Audience =>
    options.hasChannels
      ? {
          ...audience,
          channels: audience.channels.filter((id) =>
            options.channels.some(([live]) => live === id),
          ),
        }
      : audience;
  const change = (changes: Partial<RuleBody>): void => setRule({ ...rule, ...changes });
  const changeMatch = (changes: Partial<RuleBody["match"]>): void =>
    change({ match: { ...rule.match, ...changes } });
  const save = useWrite((typed: Record<string, string>) => {
    const match = {
      ...rule.match,
      system: splitList(typed.system),
      rule: splitList(typed.rule),
      min_count: typed.min_count ? Number(typed.min_count) : null,
    };
    const body = {
      ...withLiveChannels(rule),
      id: undefined,
      warning: undefined,
      reminders: rule.reminders.map(withLiveChannels),
      name: typed.name ?? "",
      approvals: Number(typed.approvals),
      match,
    };
    if (!opened) return post("/api/v1/approval-rules", { body });
    return post("/api/v1/approval-rules/{id}", {
      id: opened.id,
      body: { ...body, based_on: opened },
    });
  });
  return (
    <FormDialog
      isWide
      title={saved ? "Edit the rule" : "Add a rule"}
      submit="Save the rule"
      state={save}
      onSubmit={(typed) => save.mutate(typed, { onSuccess: onClose })}
      onClose={onClose}
    >
      <TextField
        label="Name"
        name="name"
        required
        autoComplete="off"
        defaultValue={rule.name}
        placeholder="Two people for production"
      />
      <Part
        title="Which holds"
        lead={
          "What you leave empty matches anything. If the gate leaves a value " +
          "out, or sends an unknown one, the rule applies too."
        }
      >
        <CheckList
          legend="Environment"
          options={environments.map((name) => [name, name])}
          values={rule.match.environment}
          onChange={(environment) => changeMatch({ environment })}
        />
        <CheckList
          legend="Verb"
          options={verbs.map((name) => [name, name])}
          values={rule.match.verb}
          onChange={(verb) => changeMatch({ verb })}
        />
        {options.gates.length > 0 && (
          <CheckList
            legend="Gate"
            options={options.gates}
            values={rule.match.gate}
            onChange={(gate) => changeMatch({ gate })}
          />
        )}
        <div className="grid grid-cols-1 items-start gap-3 sm:grid-cols-2">
          <TextField
            label="System"
            name="system"
            autoComplete="off"
            defaultValue={rule.match.system.join(", ")}
            hint="Such as postgres, stripe"
          />
          <TextField
            label="Size, at least"
            name="min_count"
            type="number"
            min={1}
            defaultValue={rule.match.min_count ?? ""}
            hint="Items that the action touches"
          />
        </div>
        <RuleIdsField saved={rule.match.rule} offered={options.ruleIds} />
      </Part>
      <Part title="Who must approve">
        <CheckList
          legend="Teams"
          options={options.teams}
          values={rule.teams}
          onChange={(teams) => change({ teams })}
          hint={
            <>
              With none, every admin and reviewer may decide. Teams are made under{" "}
              <TextLink href="/app/members">Members</TextLink>.
            </>
          }
        />
        <div className="sm:w-48">
          <TextField
            label="How many people"
            name="approvals"
            type="number"
            required
            min={1}
            max={20}
            defaultValue={rule.approvals}
          />
        </div>
        <CheckField
          label="The requester may not approve"
          hint="A hold sent with a gate’s token has no known requester. The page and the log then say so."
          checked={rule.exclude_requester}
          onChange={({ target }) => change({ exclude_requester: target.checked })}
        />
        <CheckField
          label="Each approval must be signed with a passkey"
          checked={rule.require_passkey}
          onChange={({ target }) =>
            change({ require_passkey: target.checked, allow_api_token: false, allow_chat: false })
          }
        />
        <CheckField
          label="People may approve in Slack"
          hint="It needs a Slack app, whose form sends the whole command to Slack. It works only if every matching rule allows it."
          checked={rule.allow_chat}
          disabled={rule.require_passkey}
          onChange={({ target }) => change({ allow_chat: target.checked })}
        />
        <CheckField
          label="An API token may approve"
          hint="An agent on the same machine can read a token. It works only if every matching rule allows it."
          checked={rule.allow_api_token}
          disabled={rule.require_passkey}
          onChange={({ target }) => change({ allow_api_token: target.checked })}
        />
        <CheckField
          label="Forbid grants"
          hint="Each action needs its own approval. Saving this ends the live grants that the rule applied to."
          checked={rule.forbid_grants ?? false}
          onChange={({ target }) => change({ forbid_grants: target.checked })}
        />
      </Part>
      <Part
        title="Who is told"
        lead="Those who may decide are told by mail and push, where those are set up."
      >
        {options.channels.length > 0 && (
          <CheckList
            legend="Channels"
            options={options.channels}
            values={rule.channels}
            onChange={(channels) => change({ channels })}
          />
        )}
        <Reminders
          reminders={rule.reminders}
          options={options}
          onChange={(reminders) => change({ reminders })}
        />
      </Part>
    </FormDialog>
  );
}

function Part({
  title,
  lead,
  children,
}: {
  title: string;
  lead?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <section className="grid grid-cols-1 gap-3 border-t pt-4">
      <div>
        <h3 className="font-semibold">{title}</h3>
        {lead && <p className="text-[13px] text-muted">{lead}</p>}
      </div>
      {children}
    </section>
  );
}
