import { useRouter } from "next/navigation";
import { type FormEvent, type KeyboardEvent, type ReactNode, useId } from "react";
import { Button, SubmitKey } from "@/components/ui/button";
import { valuesOf } from "@/components/ui/field";
import { ErrorNotice } from "@/components/ui/notice";
import { post } from "../../_data/api";
import { useWrite } from "../../_data/hooks";
import { useDraft } from "../../_data/use-draft";

/** `model` is undefined until it is known. */
export function TaskForm({ model }: { model: string | null | undefined }): ReactNode {
  const id = useId();
  const router = useRouter();
  const [task, setTask] = useDraft("task");
  const submit = useWrite((session: string) =>
    post("/api/v1/tasks", { query: { wait: 0 }, body: { task, session_id: session || null } }),
  );

  function onSubmit(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    if (submit.isPending) return;
    submit.mutate(valuesOf(event.currentTarget).session?.trim() ?? "", {
      onSuccess: (screened) => {
        setTask("");
        router.push(`/app/tasks/${screened.id}`);
      },
    });
  }

  function onKeyDown(event: KeyboardEvent<HTMLFormElement>): void {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.repeat) {
      event.currentTarget.requestSubmit();
    }
  }

  return (
    <form onSubmit={onSubmit} onKeyDown={onKeyDown} className="grid grid-cols-1 gap-2">
      <label htmlFor={id} className="font-semibold">
        New task
      </label>
      <textarea
        id={id}
        required
        rows={3}
        dir="auto"
        value={task}
        onChange={({ target }) => setTask(target.value)}
        aria-describedby={`${id}-hint`}
        placeholder="For example: fix the validator that rejects long SKUs"
        className="control w-full py-2"
      />
      <ErrorNotice error={submit.error} />
      <div className="flex flex-wrap items-center gap-2">
        <p id={`${id}-hint`} className="min-h-4 flex-1 basis-full text-xs text-muted lg:basis-0">
          {model === null
            ? "No model is set, so it gets a status and no plan."
            : model && `Unless it is blocked, its text goes to the model “${model}”.`}
        </p>
        <input
          name="session"
          aria-label="Agent session, if any"
          placeholder="Agent session, if any"
          title="Actions allowed in that session can back the plan’s claims"
          autoComplete="off"
          spellCheck={false}
          className="control min-w-0 flex-1 basis-0 lg:max-w-52"
        />
        <Button type="submit" look="primary" aria-busy={submit.isPending}>
          Screen it <SubmitKey />
        </Button>
      </div>
    </form>
  );
}
