import type { ReactNode } from "react";
import { useQueryClient } from "@tanstack/react-query";
import { Dialog, FormDialog } from "@/components/ui/dialog";
import { TextField } from "@/components/ui/field";
import { Prose } from "@/components/ui/marked-text";
import type { PolicyView, Replay } from "@/lib/core/protocol/policy-api";
import { type PolicyFile, policyFileText } from "@/lib/core/protocol/policy-file";
import { policyChanges } from "@/lib/core/wording/policy-words";
import { post } from "../../_data/api";
import { readsOf, useWrite } from "../../_data/hooks";
import { ReplayResult } from "./replay-result";

interface Props {
  file: PolicyFile;
  /** The version that the replay compared it with. */
  against: PolicyView;
  replay: Replay;
  onPublished(): void;
  onClose(): void;
}

export function PublishDialog({
  file,
  against: { policy, version },
  replay,
  onPublished,
  onClose,
}: Props): ReactNode {
  const client = useQueryClient();
  const publish = useWrite(async ({ note }: Record<string, string>) => {
    await post("/api/v1/policy", { body: { policy: file, based_on: version, note } });
    await client.refetchQueries(readsOf("/api/v1/policy"));
    onPublished();
  });
  if (policyFileText(file) === policyFileText(policy)) {
    return (
      <Dialog title="Nothing to publish" onClose={onClose}>
        <p>The draft is the same as version {version}.</p>
      </Dialog>
    );
  }
  const changes = policyChanges(policy, file);
  return (
    <FormDialog
      isWide
      title={`Publish version ${version + 1}?`}
      submit="Publish"
      look={replay.looser > 0 ? "risky" : "primary"}
      state={publish}
      onSubmit={(values) => publish.mutate(values)}
      onClose={onClose}
    >
      <ul className="grid list-disc grid-cols-1 gap-0.5 pl-5">
        {(changes.length > 0 ? changes : ["Only the order of a list has changed."]).map(
          (change) => (
            <li key={change}>
              <Prose>{change}</Prose>
            </li>
          ),
        )}
      </ul>
      <ReplayResult replay={replay} />
      <TextField
        label="Note for the log (optional)"
        name="note"
        autoComplete="off"
        hint="It applies from the next request. Holds that are open stay open."
      />
    </FormDialog>
  );
}
