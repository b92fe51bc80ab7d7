import { Fingerprint } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useId, useRef, useState } from "react";
import { Button, ignoreSecondClick, Key, SubmitKey } from "@/components/ui/button";
import { CheckField } from "@/components/ui/field";
import { Line } from "@/components/ui/marked-text";
import type { DecisionBody } from "@/lib/core/protocol/deciding-api";
import type { HoldDetail } from "@/lib/core/protocol/inbox-api";
import { knownEnvironment, knownVerb } from "@/lib/core/protocol/normalise";
import { VERB_NOUNS } from "@/lib/core/wording/approval-words";
import { UnseenWarning } from "../detail/action-warnings";
import { GrantField } from "./grant-field";
import { isTooLong, ReasonField } from "./reason-field";
import type { Granting } from "./use-granting";

export type Choice = DecisionBody["decision"];

interface Props {
  /** The holds that it decides, for naming the effect. */
  holds: HoldDetail[];
  choice: Choice;
  reason: string;
  recentReasons: string[];
  /** Part of the command or arguments has not been in sight. */
  hasUnseen: boolean;
  isSending: boolean;
  /** Null where no passkey can be used. With no `onChange`, a rule demands one. */
  signing: { isOn: boolean; onChange?(isOn: boolean): void } | null;
  /** Given where a denial can also stop the agent's session. */
  stopping?: { isOn: boolean; onChange(isOn: boolean): void };
  /** Given where an approval can also allow the same for a while, or says why it cannot. */
  granting?: Granting | null;
  onReviewCovered?(): void;
  onReason(reason: string): void;
  onSubmit(): void;
  onCancel(): void;
}

const PRESETS: Record<Choice, string[]> = {
  approve: ["Expected for this task", "Checked the target and scope", "Confirmed with the owner"],
  deny: [
    "Too broad: narrow it and ask again",
    "Wrong target or environment",
    "Not part of this task",
  ],
};

/** "ok" and "test" are not worth offering again. */
const SHORTEST_SUGGESTION = 8;

/**
 * The second of the two inputs that a decision takes. It opens in place, so the command stays in
 * sight.
 */
export function DecisionForm({
  holds,
  choice,
  reason,
  recentReasons,
  hasUnseen,
  isSending,
  signing,
  stopping,
  granting,
  onReviewCovered,
  onReason,
  onSubmit,
  onCancel,
}: Props): ReactNode {
  const id = useId();
  const field = useRef<HTMLTextAreaElement>(null);
  const [lacksReason, setLacksReason] = useState(false);
  // Fixed while the form is open, so that none moves under a finger.
  const [suggestions] = useState(() =>
    [
      ...new Set([
        ...recentReasons.filter(({ length }) => length >= SHORTEST_SUGGESTION),
        ...PRESETS[choice],
      ]),
    ].slice(0, 5),
  );

  function submit(): void {
    setLacksReason(reason.trim() === "");
    if (reason.trim() === "" || isTooLong(reason)) field.current?.focus();
    else if (!isSending) onSubmit();
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing) return;
    const position = suggestions.indexOf(reason);
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      if (!event.repeat) submit();
    } else if (
      (event.key === "ArrowDown" || event.key === "ArrowUp") &&
      (reason === "" || position >= 0)
    ) {
      event.preventDefault();
      onReason(
        suggestions.at(
          (event.key === "ArrowDown" ? position + 1 : Math.max(position, 0) - 1) %
            suggestions.length,
        ) ?? "",
      );
    }
  }

  return (
    <div
      role="group"
      aria-label={choice === "approve" ? "Confirm approval" : "Confirm denial"}
      onKeyDown={onKeyDown}
      className="grid grid-cols-1 gap-2 [@media(max-height:30rem)]:gap-1"
    >
      {choice === "approve" && <UnseenWarning holds={holds} hasUnseen={hasUnseen} />}
      <div className="flex flex-wrap items-baseline justify-between gap-x-3">
        <label htmlFor={id} className="font-semibold whitespace-nowrap">
          Reason
          <span className="max-[24rem]:sr-only">
            {" "}
            for {choice === "approve" ? "approving" : "denying"}
          </span>
        </label>
        <span className="text-xs text-muted">
          {choice === "approve" ? "An approval cannot be recalled" : "The agent is told why"}
        </span>
      </div>
      <ReasonField
        id={id}
        ref={field}
        reason={reason}
        isMissing={lacksReason && reason.trim() === ""}
        onReason={onReason}
      />
      {choice === "approve" && holds.some(({ renews_budget }) => renews_budget) && (
        <p className="text-xs text-muted">
          Approving also gives the session a fresh allowance of every budget.
        </p>
      )}
      {granting && <GrantField granting={granting} onReviewCovered={onReviewCovered} />}
      {stopping && (
        <CheckField
          label="Also stop this session"
          checked={stopping.isOn}
          onChange={({ target }) => stopping.onChange(target.checked)}
        />
      )}
      {signing?.onChange && (
        <CheckField
          label="Sign it with my passkey"
          checked={signing.isOn}
          onChange={({ target }) => signing.onChange?.(target.checked)}
        />
      )}
      {signing && !signing.onChange && (
        <p className="text-xs text-muted">
          Your passkey will sign this decision{granting?.chosen && ", its grant"} and its reason.
        </p>
      )}
      <div className="flex flex-col gap-[inherit] sm:[@media(max-height:30rem)]:flex-row">
        {/* On a phone, a chosen grant takes the room in which the suggestions would wrap. */}
        <div
          className={`flex min-w-0 grow items-center gap-1.5 overflow-x-auto text-muted max-sm:-mx-4 max-sm:px-4 md:[@media(height>30rem)]:flex-wrap ${granting?.chosen ? "" : "[@media(height>44rem)]:flex-wrap"}`}
        >
          {suggestions.map((suggestion) => (
            <button
              key={suggestion}
              type="button"
              aria-pressed={suggestion === reason}
              onClick={() => onReason(suggestion)}
              className="min-h-9 max-w-64 shrink-0 rounded-full border bg-surface px-2.5 text-xs text-ink -outline-offset-2 hover:bg-sunken aria-pressed:border-ink md:min-h-6"
            >
              <Line>{suggestion}</Line>
            </button>
          ))}
          <Key>↓ picks one</Key>
        </div>
        <div className="flex shrink-0 justify-end gap-2">
          <Button onClick={onCancel} disabled={isSending}>
            Cancel <Key>Esc</Key>
          </Button>
          <Button
            look={
              choice === "approve" && holds.some(({ undo }) => undo.kind !== "reversible")
                ? "risky"
                : "primary"
            }
            aria-busy={isSending}
            // This button appears where the first was, so the second half of a double click must
            // not count.
            onClick={(event) => {
              ignoreSecondClick(event);
              if (!event.defaultPrevented) submit();
            }}
            className="max-md:flex-1"
          >
            {signing?.isOn && <Fingerprint aria-hidden />}
            {choice === "approve" ? "Approve" : "Deny"}{" "}
            {extraOf(holds, stopping, granting) ?? effectOf(holds)} <SubmitKey />
          </Button>
        </div>
      </div>
    </div>
  );
}

function extraOf(
  { length }: HoldDetail[],
  stopping: Props["stopping"],
  granting: Props["granting"],
): string | null {
  if (stopping?.isOn) return "and stop the session";
  if (!granting?.chosen) return null;
  return length > 1 ? `${length} and give the grant` : "and give the grant";
}

function effectOf(holds: HoldDetail[]): string {
  const [hold] = holds;
  if (!hold || holds.length > 1) {
    return `${holds.length} ${holds.some(({ task_id }) => task_id) ? "holds" : "actions"}`;
  }
  if (hold.task_id) return "the task";
  const verb = knownVerb(hold.verb);
  const environment = knownEnvironment(hold.environment);
  return `${verb ? VERB_NOUNS[verb] : "action"}${environment ? ` in ${environment}` : ""}`;
}
