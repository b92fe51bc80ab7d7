import type { ReactNode } from "react";
import { FormDialog } from "@/components/ui/dialog";
import type { ListedMember } from "@/lib/core/protocol/people-api";
import { post } from "../../_data/api";
import { useWrite } from "../../_data/hooks";

export function UnlinkSlack({
  member: { id, email },
  onClose,
}: {
  member: ListedMember;
  onClose(): void;
}): ReactNode {
  const unlink = useWrite(() => post("/api/v1/members/{id}/chat/unlink", { id }));
  return (
    <FormDialog
      title={`Unlink the Slack account of ${email}?`}
      submit="Unlink Slack"
      look="risky"
      state={unlink}
      onSubmit={() => unlink.mutate(undefined, { onSuccess: onClose })}
      onClose={onClose}
    >
      <p>They cannot decide in Slack until they link it again.</p>
    </FormDialog>
  );
}
