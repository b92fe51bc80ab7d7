import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { FormDialog } from "@/components/ui/dialog";
import { TextField } from "@/components/ui/field";
import { useWrite } from "../_data/hooks";

interface Props {
  label: string;
  title?: ReactNode;
  /** Names the effect. */
  confirm: string;
  /** Given where the log records a reason. */
  question?: string;
  look?: "risky" | "primary";
  /** `reason` is the answer to `question`. */
  onConfirm(reason: string): Promise<unknown>;
  children: ReactNode;
}

/** A write that says what will happen first. */
export function ConfirmButton({
  label,
  title = label,
  confirm,
  question,
  look = "risky",
  onConfirm,
  children,
}: Props): ReactNode {
  const [isAsking, setAsking] = useState(false);
  const write = useWrite(onConfirm);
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
          onSubmit={({ reason = "" }) => write.mutate(reason, { onSuccess: close })}
          onClose={close}
        >
          <div className="space-y-3">{children}</div>
          {question && <TextField label={question} name="reason" required autoComplete="off" />}
        </FormDialog>
      )}
    </>
  );
}
