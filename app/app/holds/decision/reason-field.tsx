import { type ReactNode, type Ref, useId } from "react";
import { limits } from "@/lib/core/protocol/limits";

interface Props {
  id: string;
  ref: Ref<HTMLTextAreaElement>;
  reason: string;
  /** Someone tried to submit without one. */
  isMissing: boolean;
  onReason(reason: string): void;
}

const NEAR_LIMIT = limits.reasonCharacters * 0.9;

export function isTooLong(reason: string): boolean {
  return lengthOf(reason) > limits.reasonCharacters;
}

/** The field has no `maxLength`, which would drop the end of a pasted reason without a word. */
export function ReasonField({ id, ref, reason, isMissing, onReason }: Props): ReactNode {
  const noteId = useId();
  const isInvalid = isMissing || isTooLong(reason);
  const note = isMissing ? "Give a reason, or pick one." : lengthNote(reason);
  return (
    <>
      <textarea
        id={id}
        ref={ref}
        // On a phone the keyboard would cover the command, and a preset is one tap.
        autoFocus={!matchMedia("(pointer: coarse)").matches}
        required
        dir="auto"
        rows={2}
        value={reason}
        aria-invalid={isInvalid}
        aria-describedby={note ? noteId : undefined}
        placeholder="Required. It stays in the log."
        onChange={(event) => onReason(event.target.value)}
        onFocus={({ currentTarget }) =>
          currentTarget.setSelectionRange(reason.length, reason.length)
        }
        className={
          "control field-sizing-content max-h-[min(7.5rem,16dvh)] w-full " +
          "resize-none py-2 aria-invalid:border-risk md:py-1.5"
        }
      />
      {note && (
        <p
          id={noteId}
          role={isInvalid ? "alert" : undefined}
          className={`text-xs tabular-nums ${isInvalid ? "text-risk" : "text-muted"}`}
        >
          {note}
        </p>
      )}
    </>
  );
}

/** As the server counts: an emoji is one character. */
function lengthOf(reason: string): number {
  return [...reason.trim()].length;
}

function lengthNote(reason: string): string | null {
  const length = lengthOf(reason);
  if (length <= NEAR_LIMIT) return null;
  const limit = limits.reasonCharacters.toLocaleString("en");
  const count = `${length.toLocaleString("en")} of ${limit} characters`;
  return isTooLong(reason) ? `Too long: ${count}` : count;
}
