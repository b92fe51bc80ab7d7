import { Plus, X } from "lucide-react";
import { type ChangeEvent, type ReactNode, useEffect } from "react";
import { Button } from "@/components/ui/button";
import { CodeField, TextField } from "@/components/ui/field";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { Page, Section } from "@/components/ui/page";
import { USUAL_GATE_MONEY_MULTIPLE } from "@/lib/core/protocol/base-pack";
import type { PolicyView } from "@/lib/core/protocol/policy-api";
import { ConfirmButton } from "../confirm-button";
import { type Draft, draftOf } from "./draft";
import { LABELS } from "./field-labels";
import { OwnRules } from "./own-rules";
import { SuggestedRule } from "./suggested-rule";
import { ToolFields } from "./tools";
import { TryEnvelope } from "./try-envelope";
import { useReview } from "./use-review";

interface Props {
  view: PolicyView;
  draft: Draft;
  onChange(draft: Draft | null): void;
}

type TextKey = { [Key in keyof Draft]-?: Draft[Key] extends string ? Key : never }[keyof Draft];

const WHOLE = { type: "number", min: 0, inputMode: "numeric" } as const;
const AMOUNT = { type: "number", min: 0, step: "any", inputMode: "decimal" } as const;

export function PolicyEditor({ view, draft, onChange }: Props): ReactNode {
  const review = useReview(view, () => onChange(null));
  const isUntouched =
    JSON.stringify({ ...draft, suggested: undefined }) ===
    JSON.stringify(draftOf(view.policy, view.version));
  // The draft ends with its tab.
  useEffect(() => {
    if (isUntouched) return;
    const warn = (event: Event): void => event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [isUntouched]);
  const bound = (
    key: TextKey,
  ): {
    value: string;
    onChange(event: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>): void;
  } => ({
    value: draft[key],
    onChange: ({ target }) => onChange({ ...draft, [key]: target.value }),
  });
  const setMoney = (money: Draft["money"]): void => onChange({ ...draft, money });
  return (
    <>
      <Page
        title="Policy draft"
        lead="Nothing changes until you have seen its effect on recent decisions, and publish it."
      >
        {draft.basedOn !== view.version && (
          <Notice tone="urgent">
            {view.by} published version {view.version} after you began. Publishing this draft would
            replace their changes, which the next step lists.
          </Notice>
        )}
        <SuggestedRule draft={draft} />
        <OwnRules rules={draft.rules} onChange={(rules) => onChange({ ...draft, rules })} />
        <ToolFields tools={draft.tools} onChange={(tools) => onChange({ ...draft, tools })} />
        <Section
          title="Budgets"
          lead="What one session may do in an hour before a person is asked."
        >
          <div className="grid grid-cols-2 gap-3 md:grid-cols-4">
            <TextField label={LABELS.deletions} {...WHOLE} {...bound("deletions")} />
            <TextField label={LABELS.sends} {...WHOLE} {...bound("sends")} />
            <TextField label={LABELS.objects} {...WHOLE} {...bound("objects")} />
            <TextField label={LABELS.otherMoney} {...AMOUNT} {...bound("otherMoney")} />
          </div>
          <fieldset className="grid min-w-0 grid-cols-1 gap-2 sm:grid-cols-2 lg:grid-cols-3">
            <legend className="mb-1.5 font-medium">{LABELS.money}</legend>
            {draft.money.map((row, position) => (
              <div key={position} className="flex gap-1.5">
                <input
                  aria-label="Currency"
                  maxLength={5}
                  value={row.currency}
                  onChange={({ target }) =>
                    setMoney(draft.money.with(position, { ...row, currency: target.value }))
                  }
                  className="control w-18 uppercase"
                />
                <input
                  aria-label={`Limit in ${row.currency}`}
                  {...AMOUNT}
                  value={row.limit}
                  onChange={({ target }) =>
                    setMoney(draft.money.with(position, { ...row, limit: target.value }))
                  }
                  className="control min-w-0 flex-1"
                />
                <Button
                  look="quiet"
                  aria-label={`Remove ${row.currency}`}
                  onClick={() => setMoney(draft.money.toSpliced(position, 1))}
                  className="md:px-2"
                >
                  <X aria-hidden />
                </Button>
              </div>
            ))}
            <Button
              onClick={() => setMoney([...draft.money, { currency: "", limit: "" }])}
              className="justify-self-start"
            >
              <Plus aria-hidden /> Add a currency
            </Button>
          </fieldset>
          <div className="grid grid-cols-1 gap-3 md:grid-cols-2">
            <TextField
              label={LABELS.gateMultiple}
              hint="Past this in an hour, over all its sessions, each further payment is held."
              placeholder={String(USUAL_GATE_MONEY_MULTIPLE)}
              {...AMOUNT}
              {...bound("gateMultiple")}
            />
          </div>
        </Section>
        <Section title="Holds">
          <div className="grid grid-cols-1 gap-4 md:grid-cols-2">
            <CodeField
              label={LABELS.paths}
              hint="One a line. What cannot be undone under one of these, in production, is held."
              rows={9}
              {...bound("paths")}
            />
            <CodeField
              label={LABELS.words}
              hint="A change in production is held if its ability has one of these words."
              rows={9}
              {...bound("words")}
            />
            <CodeField
              label={LABELS.branches}
              hint="One a line, and * stands for any text. Even --force-with-lease to one is held."
              rows={6}
              {...bound("branches")}
            />
            <TextField
              label={LABELS.minutes}
              hint="From 1 minute to 30 days. A client that will not wait so long gets less."
              {...AMOUNT}
              {...bound("minutes")}
            />
          </div>
        </Section>
        <TryEnvelope draft={draft} />
      </Page>
      <div className="grid grid-cols-1 gap-2 border-t bg-canvas px-4 py-3 md:px-8">
        <ErrorNotice error={review.error} />
        <div className="flex justify-end gap-2">
          {isUntouched ? (
            <Button onClick={() => onChange(null)}>Discard the draft</Button>
          ) : (
            <ConfirmButton
              label="Discard the draft"
              title="Discard the draft?"
              confirm="Discard it"
              onConfirm={async () => onChange(null)}
            >
              <p>Your changes are lost, and version {view.version} stays in force.</p>
            </ConfirmButton>
          )}
          <Button look="primary" aria-busy={review.isPending} onClick={() => review.start(draft)}>
            Replay and review
          </Button>
        </div>
      </div>
      {review.dialog}
    </>
  );
}
