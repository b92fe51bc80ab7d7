import type { ReactNode } from "react";
import { DetailSection } from "@/components/ui/detail-section";
import { Dialog } from "@/components/ui/dialog";
import { CodeField } from "@/components/ui/field";
import { Form } from "@/components/ui/form";
import type { TaskSettings } from "@/lib/core/protocol/tasks-api";
import { TASK_STATUS_WORDS } from "@/lib/core/wording/task-words";
import { post } from "../../_data/api";
import { useWrite } from "../../_data/hooks";
import { useMay } from "../../_data/portal-context";
import { useAsOpened } from "../../_data/use-as-opened";

const linesOf = (text: string = ""): string[] =>
  text.split("\n").filter((line) => line.trim() !== "");

export function ScreenDialog({
  settings,
  onClose,
}: {
  settings: TaskSettings;
  onClose(): void;
}): ReactNode {
  const mayChange = useMay("manage_policy");
  const phrases = useAsOpened(settings.phrases);
  const save = useWrite(({ blocked, needs_review }: Record<string, string>) =>
    post("/api/v1/task-settings/phrases", {
      body: {
        blocked: linesOf(blocked),
        needs_review: linesOf(needs_review),
        based_on: phrases ?? undefined,
      },
    }),
  );
  const fields = phrases && (
    <>
      <CodeField
        label="Phrases that block a task"
        name="blocked"
        rows={3}
        readOnly={!mayChange}
        defaultValue={phrases.blocked.join("\n")}
      />
      <CodeField
        label="Phrases that ask for a review"
        name="needs_review"
        rows={3}
        readOnly={!mayChange}
        defaultValue={phrases.needs_review.join("\n")}
        hint={
          "One on each line. A phrase matches where its words stand close " +
          "together, in any order, inflection and letter case."
        }
      />
    </>
  );
  return (
    <Dialog title="Rules and phrases" isWide onClose={onClose}>
      {(["BLOCKED", "NEEDS_REVIEW"] as const).map((status) => (
        <DetailSection key={status} title={TASK_STATUS_WORDS[status]}>
          <ul className="list-disc pl-5 text-[13px]">
            {settings.rules
              .filter((rule) => rule.status === status)
              .map(({ rule, reason }) => (
                <li key={rule}>
                  {reason} <code className="text-xs text-muted">{rule}</code>
                </li>
              ))}
          </ul>
        </DetailSection>
      ))}
      {mayChange ? (
        <Form
          submit="Save the phrases"
          state={save}
          onSubmit={(values) => save.mutate(values, { onSuccess: onClose })}
          onCancel={onClose}
        >
          {fields}
        </Form>
      ) : (
        fields
      )}
    </Dialog>
  );
}
