import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { FormDialog } from "@/components/ui/dialog";
import { TextField } from "@/components/ui/field";
import { post } from "../_data/api";
import { useWrite } from "../_data/hooks";

interface Props<Reply> {
  label: string;
  title?: ReactNode;
  /** Names the effect. */
  confirm: string;
  /** Given where the log records a reason. */
  question?: string;
  look?: "risky" | "primary";
  path: string;
  body?: object;
  onDone?(reply: Reply): void;
  children: ReactNode;
}

/** A write that says what will happen first. */
export function ConfirmButton<Reply>({
  label,
  title = label,
  confirm,
  question,
  look = "risky",
  path,
  body,
  onDone,
  children,
}: Props<Reply>): ReactNode {
  const [isAsking, setAsking] = useState(false);
  const write = useWrite(async (values: Record<string, string>) => {
    const reply = await post<Reply>(path, { ...body, ...values });
    // Not left to the mutation's own callback, which is dropped if the dialog has been closed by
    // then.
    onDone?.(reply);
  });
  function close(): void {
    setAsking(false);
    write.reset();
  }
  return (
    <>
      <Button onClick={() => setAsking(true)}>{label}</Button>
      {isAsking && (
        <FormDialog
          title={title}
          submit={confirm}
          look={look}
          state={write}
          onSubmit={(values) => write.mutate(values, { onSuccess: close })}
          onClose={close}
        >
          <div className="space-y-3">{children}</div>
          {question && <TextField label={question} name="reason" required autoComplete="off" />}
        </FormDialog>
      )}
    </>
  );
}
