import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { CopyBlock } from "@/components/ui/copy-block";
import { Dialog, FormDialog } from "@/components/ui/dialog";
import { Prose } from "@/components/ui/marked-text";
import { ErrorNotice } from "@/components/ui/notice";
import { Row } from "@/components/ui/rows";
import type { ChatAccount } from "@/lib/core/protocol/chat-api";
import { post } from "../../_data/api";
import { useWrite } from "../../_data/hooks";
import { useMay } from "../../_data/portal-context";
import { useSideRead } from "../../_data/side-reads";
import { ConfirmButton } from "../confirm-button";

const LOOK_MS = 1000;

export function SlackRow(): ReactNode {
  const code = useWrite(() => post("/api/v1/me/chat/code"));
  const chat = useSideRead("/api/v1/me/chat", "your link to Slack", {
    everyMs: code.data && LOOK_MS,
  });
  const mayDecide = useMay("decide");
  if (chat?.linked) {
    return (
      <Row title="Slack" note={<>Linked to {named(chat.linked)}, who can decide holds as you.</>}>
        <ConfirmButton
          label="Unlink"
          title="Unlink your Slack account?"
          confirm="Unlink Slack"
          onConfirm={() => post("/api/v1/me/chat/unlink").then(code.reset)}
        >
          Its buttons stop working for you at once. What you decided stays in the log.
        </ConfirmButton>
      </Row>
    );
  }
  if (!chat?.available || !mayDecide) return null;
  return (
    <Row
      title="Slack"
      note={
        <>
          Link your Slack account to decide holds there.
          <ErrorNotice error={code.error} />
        </>
      }
    >
      <Button onClick={() => code.mutate()} aria-busy={code.isPending}>
        Link Slack
      </Button>
      {code.data && chat.claimed && <ConfirmAccount account={chat.claimed} onClose={code.reset} />}
      {code.data && !chat.claimed && (
        <Dialog title="Link your Slack account" onClose={code.reset}>
          <div className="grid gap-3">
            <p>Send this in Slack within 10 minutes, then come back here to confirm.</p>
            <CopyBlock label="The command for Slack">{code.data.command}</CopyBlock>
            <p className="text-[13px] text-muted">
              Send it yourself, and give it to nobody. Whoever you link can decide as you.
            </p>
          </div>
        </Dialog>
      )}
    </Row>
  );
}

function ConfirmAccount({
  account,
  onClose,
}: {
  account: ChatAccount;
  onClose(): void;
}): ReactNode {
  const { workspace, user } = account;
  const link = useWrite(() => post("/api/v1/me/chat/link", { body: { workspace, user } }));
  return (
    <FormDialog
      title="Is this you?"
      submit="Link this account"
      state={link}
      onSubmit={() => link.mutate(undefined, { onSuccess: onClose })}
      onClose={onClose}
    >
      <p>Your code was sent by {named(account)}.</p>
      <p>
        Go on only if Slack has just answered you with this name and id. That account will decide
        holds as you.
      </p>
    </FormDialog>
  );
}

function named({ name, user }: ChatAccount): ReactNode {
  return (
    <>
      <span className="font-medium text-ink">
        @<Prose>{name}</Prose>
      </span>{" "}
      ({user})
    </>
  );
}
