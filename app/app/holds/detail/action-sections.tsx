import { Eye, EyeOff } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { Button } from "@/components/ui/button";
import { DetailSection } from "@/components/ui/detail-section";
import { Marked } from "@/components/ui/marked-text";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { counted } from "@/lib/core/base/numbers";
import type { ActionView, Field } from "@/lib/core/protocol/inbox-api";
import { findEdits } from "@/lib/core/wording/edit-diff";
import { findPatch } from "@/lib/core/wording/patch-diff";
import type { Segment } from "@/lib/core/wording/segments";
import { EditDiffs, PatchDiffs } from "./edit-diffs";
import { CodeBlock, FieldList, plainText } from "./field-list";
import { FileSections } from "./file-sections";

export interface Revealing {
  isRevealed: boolean;
  error: Error | null;
  toggle(): void;
}

export function ActionSections({
  action,
  revealing,
  isTask,
}: {
  action: ActionView;
  revealing: Revealing;
  isTask: boolean;
}): ReactNode {
  const { command, differing_preview: preview, target, place, explanation, masked } = action;
  const tool = action.tool ? [{ name: "Tool", value: action.tool }] : [];
  const fields = [
    ...(command ? [] : tool),
    ...(target ? [{ name: "Target", value: target }] : []),
    ...action.arguments.filter((field) => !isShownElsewhere(field, action)),
  ];
  const edits = useMemo(() => findEdits(action.arguments), [action.arguments]);
  const patch = useMemo(() => findPatch(action.arguments), [action.arguments]);
  const inEdits = new Set([patch?.field, ...edits.flatMap((edit) => [edit.old, edit.new])]);
  const hasHidden = [
    command ?? [],
    preview ?? [],
    action.tool ?? [],
    ...fields.map(({ value }) => value),
    ...place.map(({ value }) => value),
  ].some((segments) => segments.some(({ kind }) => kind === "hidden"));
  const actionTitle = command ? "Command" : "Arguments";
  return (
    <>
      <DetailSection
        title={isTask ? "Task" : actionTitle}
        isAction
        aside={action.command_looks_cut ? "Perhaps only its start" : command && sizeOf(command)}
      >
        {hasHidden && (
          <Notice tone="urgent">
            This {isTask ? "task" : "action"} holds characters that are normally invisible, or that
            pass for other letters. Each is marked where it stands.
          </Notice>
        )}
        {command && <FieldList fields={tool} />}
        {command && <CodeBlock segments={command} isCommand />}
        {action.priced_because && (
          <p className="text-[13px] text-muted">
            {command?.some((segment) => segment.kind === "text" && segment.priced)
              ? "Why the underlined part is risky"
              : "Why it is risky"}
            {action.priced_by === "client" && ", as the agent’s client reports"}:{" "}
            <bdi className="text-ink">
              <Marked segments={action.priced_because} />
            </bdi>
          </p>
        )}
        {preview && (
          <>
            <Notice tone="urgent">
              The gate’s preview, below, differs from the command that the tool was given, above.
              Approve only if both are acceptable.
            </Notice>
            <CodeBlock segments={preview} />
          </>
        )}
        {!command && action.arguments.length === 0 && (
          <Notice tone="urgent">
            The gate sent no command and no arguments, so you cannot see exactly what would run.
          </Notice>
        )}
        <FieldList fields={fields.filter((field) => !inEdits.has(field))} />
        <EditDiffs edits={edits} />
        {patch && <PatchDiffs patch={patch} />}
        {(masked > 0 || revealing.isRevealed) && (
          <div className="flex flex-wrap items-center gap-x-3 gap-y-1 text-xs text-muted">
            <Button onClick={revealing.toggle}>
              {revealing.isRevealed ? <EyeOff aria-hidden /> : <Eye aria-hidden />}
              {revealing.isRevealed ? "Mask again" : `Reveal ${counted(masked, "likely secret")}`}
            </Button>
            {revealing.isRevealed
              ? "The log records that you revealed this."
              : "Revealing is recorded in the log."}
          </div>
        )}
        <ErrorNotice error={revealing.error} />
      </DetailSection>
      <FileSections
        files={action.files}
        folder={plainText(place.find(({ name }) => name === "Folder")?.value ?? [])}
      />
      {action.prompt && (
        <DetailSection title="What the developer asked for" aside="The machine’s report">
          <blockquote dir="auto" className="border-l-2 pl-3 whitespace-pre-wrap">
            <Marked segments={action.prompt} />
          </blockquote>
        </DetailSection>
      )}
      {explanation && (
        <DetailSection title="The agent’s explanation" aside="Its own words, not checked">
          <blockquote dir="auto" className="border-l-2 pl-3 whitespace-pre-wrap">
            <Marked segments={explanation} />
          </blockquote>
        </DetailSection>
      )}
      {place.length > 0 && (
        <DetailSection
          title={action.place_is_bound ? "Where it would run" : "Where it was asked"}
          aside="The machine’s report"
        >
          {!action.place_is_bound && (
            <p className="text-[13px] text-muted">
              Your approval is not tied to this place. The same agent may use it from another folder
              or machine.
            </p>
          )}
          <FieldList fields={place} />
        </DetailSection>
      )}
    </>
  );
}

/**
 * The working folder and a command's description have sections of their own, unless those say
 * something else.
 */
export function isShownElsewhere(
  { name, value }: Field,
  { place, command, explanation }: ActionView,
): boolean {
  const isSame = (other: unknown): boolean => JSON.stringify(other) === JSON.stringify(value);
  if (name === "cwd" || name === "working_dir") return place.some((fact) => isSame(fact.value));
  return name === "description" && command !== null && isSame(explanation);
}

function sizeOf(command: Segment[]): string | null {
  const text = plainText(command);
  const lines = text.trimEnd().split("\n").length;
  if (lines > 3) return `${counted(lines, "line")}, all shown`;
  if (text.length > 300) return `About ${counted(text.length, "character")}, all shown`;
  return null;
}
