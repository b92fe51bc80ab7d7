"use client";

import { Plus, Scale } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { Prose } from "@/components/ui/marked-text";
import { Notice } from "@/components/ui/notice";
import { Page } from "@/components/ui/page";
import { Row, Rows } from "@/components/ui/rows";
import { EmptyState, Loaded } from "@/components/ui/states";
import { listed } from "@/lib/core/base/numbers";
import type { RuleItem } from "@/lib/core/protocol/rules-api";
import { demandWords, matchWords } from "@/lib/core/wording/approval-words";
import { durationWords } from "@/lib/core/wording/policy-words";
import { post } from "../../_data/api";
import { useRead } from "../../_data/hooks";
import { useMay } from "../../_data/portal-context";
import { ConfirmButton } from "../confirm-button";
import { RuleDialog } from "./rule-dialog";
import { type RuleOptions, useRuleOptions } from "./rule-options";

export function Rules(): ReactNode {
  const rules = useRead("/api/v1/approval-rules");
  const options = useRuleOptions();
  const [editing, setEditing] = useState<RuleItem | "new" | null>(null);
  const mayManage = useMay("manage_rules");
  const add = mayManage && (
    <Button look="primary" onClick={() => setEditing("new")}>
      <Plus aria-hidden /> Add a rule
    </Button>
  );
  return (
    <Page
      title="Approval rules"
      lead={
        "Every rule that matches a hold applies to it, as the rule stood when the hold " +
        "opened. One denial ends a hold, and time never approves one."
      }
      action={add}
    >
      <Loaded what="the rules" read={rules}>
        {({ items }) =>
          items.length === 0 ? (
            <EmptyState icon={Scale} title="No rules yet">
              <p className="text-muted">
                Any one admin or reviewer decides each hold. A rule can ask for a team, for two
                people, or for a passkey.
              </p>
            </EmptyState>
          ) : (
            <Rows>
              {items.map((rule) => (
                <RuleRow
                  key={rule.id}
                  rule={rule}
                  options={options}
                  onEdit={mayManage ? () => setEditing(rule) : undefined}
                />
              ))}
            </Rows>
          )
        }
      </Loaded>
      {editing && (
        <RuleDialog
          rule={editing === "new" ? null : editing}
          options={options}
          onClose={() => setEditing(null)}
        />
      )}
    </Page>
  );
}

function RuleRow({
  rule,
  options,
  onEdit,
}: {
  rule: RuleItem;
  options: RuleOptions;
  onEdit?(): void;
}): ReactNode {
  const nameIn = (pairs: [string, string][], id: string): string =>
    pairs.find(([value]) => value === id)?.[1] ?? "one that was removed";
  const channels = (ids: string[]): string[] =>
    ids.map((id) => `“${nameIn(options.channels, id)}”`);
  const told = [
    ...(rule.channels.length > 0 ? [`Tells ${listed(channels(rule.channels), "and")}.`] : []),
    ...rule.reminders.map((reminder) => {
      const told = listed([...reminder.teams, ...channels(reminder.channels)], "and");
      return `After ${durationWords(reminder.after_seconds)}, tells ${told || "the same people again"}.`;
    }),
  ];
  const note = (
    <div className="grid grid-cols-1 gap-0.5">
      <p className="text-ink">
        <Prose>{`${matchWords(rule.match, (id) => nameIn(options.gates, id))}: ${demandWords(rule)}`}</Prose>
      </p>
      {told.length > 0 && <Prose>{told.join(" ")}</Prose>}
      {rule.warning && (
        <div className="mt-1.5">
          <Notice tone="urgent">{rule.warning}</Notice>
        </div>
      )}
    </div>
  );
  return (
    <Row title={<Prose>{rule.name}</Prose>} note={note}>
      {onEdit && (
        <>
          <Button onClick={onEdit}>Edit</Button>
          <ConfirmButton
            label="Remove"
            title={
              <>
                Remove “<Prose>{rule.name}</Prose>”?
              </>
            }
            confirm="Remove the rule"
            onConfirm={() => post("/api/v1/approval-rules/{id}/remove", { id: rule.id })}
          >
            Holds that are already open keep it. An approval that it would have covered, within the
            next day, is a finding in the report.
          </ConfirmButton>
        </>
      )}
    </Row>
  );
}
