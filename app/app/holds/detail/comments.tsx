import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { DetailSection } from "@/components/ui/detail-section";
import { Prose } from "@/components/ui/marked-text";
import { ErrorNotice } from "@/components/ui/notice";
import { Ago } from "@/components/ui/time";
import type { HoldDetail } from "@/lib/core/protocol/inbox-api";
import { post } from "../../../_data/api";
import { useWrite } from "../../../_data/hooks";
import { useMay } from "../../../_data/portal-context";
import { useDraft } from "../../../_data/use-draft";

export function Comments({ hold }: { hold: HoldDetail }): ReactNode {
  const [draft, setDraft] = useDraft(`${hold.id} comment`);
  const [isWriting, setWriting] = useState(false);
  const send = useWrite(() =>
    post("/api/v1/inbox/{id}/comments", { id: hold.id, body: { comment: draft.trim() } }),
  );
  const mayComment = useMay("comment");
  const { comments } = hold.approval;
  if (comments.length === 0 && !mayComment) return null;

  function close(): void {
    setDraft("");
    setWriting(false);
  }

  return (
    <DetailSection title="Comments">
      {comments.map(({ entry, email, comment, time }) => (
        <blockquote key={entry} className="border-l-2 pl-3 whitespace-pre-wrap">
          <Prose>{comment}</Prose>
          <p className="text-xs text-muted">
            {email} · <Ago at={time} />
          </p>
        </blockquote>
      ))}
      {mayComment && (isWriting || draft) ? (
        <form
          className="grid grid-cols-1 gap-2"
          onSubmit={(event) => {
            event.preventDefault();
            if (!send.isPending) send.mutate(undefined, { onSuccess: close });
          }}
        >
          <textarea
            aria-label="Comment"
            autoFocus={isWriting}
            required
            dir="auto"
            rows={2}
            value={draft}
            placeholder="It decides nothing, and stays in the log."
            onChange={({ target }) => setDraft(target.value)}
            onKeyDown={(event) =>
              event.key === "Enter" &&
              (event.ctrlKey || event.metaKey) &&
              event.currentTarget.form?.requestSubmit()
            }
            className="control w-full py-2"
          />
          <ErrorNotice error={send.error} />
          <div className="flex justify-end gap-2">
            <Button onClick={close}>Discard</Button>
            <Button type="submit" aria-busy={send.isPending}>
              Post the comment
            </Button>
          </div>
        </form>
      ) : (
        mayComment && (
          <Button onClick={() => setWriting(true)} className="w-fit">
            Add a comment
          </Button>
        )
      )}
    </DetailSection>
  );
}
