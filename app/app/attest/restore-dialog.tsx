import { type ReactNode, useState } from "react";
import { CheckList } from "@/components/ui/check-list";
import { FormDialog } from "@/components/ui/dialog";
import { CheckField, TextField } from "@/components/ui/field";
import { ErrorNotice } from "@/components/ui/notice";
import type { AcknowledgeRestore } from "@/lib/core/protocol/log-api";
import { post } from "../../_data/api";
import { useRead, useWrite } from "../../_data/hooks";
import { usePortal } from "../../_data/portal-context";

export function RestoreDialog({
  title,
  isDetected,
  onClose,
}: {
  title: string;
  isDetected: boolean;
  onClose(): void;
}): ReactNode {
  const { member } = usePortal();
  const members = useRead("/api/v1/members");
  const gates = useRead("/api/v1/gates");
  const [removed, setRemoved] = useState<string[]>([]);
  const [revoked, setRevoked] = useState<string[]>([]);
  const write = useWrite((body: AcknowledgeRestore) =>
    post("/api/v1/log/acknowledge-restore", { body }),
  );
  const others =
    members.data?.items
      .filter(({ id }) => id !== member.id)
      .map(({ id, email, role }) => [id, `${email} (${role})`] as const) ?? [];
  const live =
    gates.data?.items
      .filter(({ revoked_at }) => revoked_at === null)
      .map(({ id, label }) => [id, label] as const) ?? [];
  const submit = ({ reason = "", keep }: Record<string, string>): void =>
    write.mutate(
      {
        reason,
        undetected: !isDetected,
        keep_tokens: keep !== undefined,
        remove_members: removed,
        revoke_gates: revoked,
      },
      { onSuccess: onClose },
    );
  return (
    <FormDialog
      title={title}
      submit="Acknowledge and end all open holds"
      look="risky"
      isWide
      state={write}
      onSubmit={submit}
      onClose={onClose}
    >
      <p>
        The portal cannot know what happened after the backup. So this ends every pending hold,
        unused approval, invitation, one-time token and other session, and revokes every API token
        and connected agent. The log records the restore for good.
      </p>
      <TextField label="What happened" name="reason" required autoComplete="off" />
      <ErrorNotice error={members.error ?? gates.error} />
      {others.length > 0 && (
        <CheckList
          legend="Members to remove"
          hint="Anyone removed after the backup is back. Tick them."
          options={others}
          values={removed}
          onChange={setRemoved}
        />
      )}
      {live.length > 0 && (
        <CheckList
          legend="Gates to revoke"
          hint="A gate that was revoked or rotated after the backup has its old secrets again."
          options={live}
          values={revoked}
          onChange={setRevoked}
        />
      )}
      <CheckField
        label="Keep API tokens and connected agents"
        hint="Only if none was revoked after the backup, as when you stopped the server to move it."
        name="keep"
      />
      <p className="text-muted">
        Roles, passwords, passkeys, rules, the policy and pauses are also as they were at the
        backup. Check them next.
      </p>
    </FormDialog>
  );
}
