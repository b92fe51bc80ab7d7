import { Eye, EyeOff } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { counted } from "@/lib/base/numbers";
import { Marked } from "@/components/ui/marked-text";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { Fact, Facts } from "@/components/ui/page";
import type { Segment } from "@/lib/describe/segments";
import type { ActionView, Field } from "@/lib/protocol/inbox-api";
import { DetailSection } from "./detail-section";

export interface Revealing {
  isRevealed: boolean;
  error: Error | null;
  toggle(): void;
}

/** Longer values get the full width, under their name. */
const LONGEST_BESIDE_NAME = 120;

export function ActionSections({ action, revealing, isTask }: { action: ActionView; revealing: Revealing; isTask: boolean }): ReactNode {
  const { command, differing_preview: preview, target, place, explanation, masked } = action;
  const tool = action.tool ? [{ name: "Tool", value: action.tool }] : [];
  const fields = [...(command ? [] : tool), ...(target ? [{ name: "Target", value: target }] : []), ...action.arguments.filter((field) => !isShownElsewhere(field, action))];
  const hasHidden = [command ?? [], preview ?? [], action.tool ?? [], ...fields.map(({ value }) => value), ...place.map(({ value }) => value)].some((segments) => segments.some(({ kind }) => kind === "hidden"));
  return (
    <>
      <DetailSection title={isTask ? "Task" : command ? "Command" : "Arguments"} aside={command && sizeOf(command)}>
        {hasHidden && <Notice tone="urgent">This {isTask ? "task" : "action"} holds characters that are normally invisible. Each is marked where it stands.</Notice>}
        {command && <FieldList fields={tool} />}
        {command && <CodeBlock segments={command} isCommand />}
        {action.priced_because && (
          <p className="text-[13px] text-muted">
            {command?.some((segment) => segment.kind === "text" && segment.priced) ? "The underlined part set its price, as the agent’s client reports" : "Its price, as the agent’s client reports"}:{" "}
            <bdi className="text-ink">
              <Marked segments={action.priced_because} />
            </bdi>
          </p>
        )}
        {preview && (
          <>
            <Notice tone="urgent">The gate’s preview, below, differs from the command that the tool was given, above. Approve only if both are acceptable.</Notice>
            <CodeBlock segments={preview} />
          </>
        )}
        {action.command_looks_cut && <Notice tone="urgent">The command ends in an ellipsis, so the gate may have sent only its start.</Notice>}
        {!command && action.arguments.length === 0 && <Notice tone="urgent">The gate sent no command and no arguments, so you cannot see exactly what would run.</Notice>}
        <FieldList fields={fields} />
        {(masked > 0 || revealing.isRevealed) && (
          <div className="flex flex-wrap items-center gap-x-3 gap-y-1 text-xs text-muted">
            <Button onClick={revealing.toggle}>
              {revealing.isRevealed ? <EyeOff aria-hidden /> : <Eye aria-hidden />}
              <span className="text-ink">{revealing.isRevealed ? "Mask again" : `Reveal ${counted(masked, "likely secret")}`}</span>
            </Button>
            {revealing.isRevealed ? "The log records that you revealed this." : "Revealing is recorded in the log."}
          </div>
        )}
        <ErrorNotice error={revealing.error} />
      </DetailSection>
      {place.length > 0 && (
        <DetailSection title="Where it would run" aside="The agent's report">
          <FieldList fields={place} />
        </DetailSection>
      )}
      {explanation && (
        <DetailSection title="The agent's explanation" aside="Its own words, not checked">
          <blockquote dir="auto" className="border-l-2 pl-3 whitespace-pre-wrap">
            <Marked segments={explanation} />
          </blockquote>
        </DetailSection>
      )}
    </>
  );
}

export function FieldList({ fields }: { fields: Field[] }): ReactNode {
  if (fields.length === 0) return null;
  return (
    <Facts>
      {[...fields.filter(isShort), ...fields.filter((field) => !isShort(field))].map((field, position) => {
        const { name, value } = field;
        return isShort(field) ? (
          <Fact key={position} name={name} isCode>
            <Marked segments={value} />
          </Fact>
        ) : (
          <div key={position} className="col-span-2 grid grid-cols-1 gap-1">
            <dt className="text-muted">{name}</dt>
            <dd>
              <CodeBlock segments={value} />
            </dd>
          </div>
        );
      })}
    </Facts>
  );
}

function isShort({ value }: Field): boolean {
  const text = plainText(value);
  return text.length <= LONGEST_BESIDE_NAME && !text.includes("\n");
}

/** It wraps and never scrolls by itself, so no part of a command can sit out of sight. */
function CodeBlock({ segments, isCommand = false }: { segments: Segment[]; isCommand?: boolean }): ReactNode {
  return (
    <pre dir="ltr" className="rounded-md border bg-sunken px-3 py-2.5 text-[13px] leading-relaxed whitespace-break-spaces [tab-size:4]">
      <Marked segments={segments} isCommand={isCommand} />
    </pre>
  );
}

/** The working folder and a command's description have sections of their own, unless those say something else. */
function isShownElsewhere({ name, value }: Field, { place, command, explanation }: ActionView): boolean {
  const others = ["cwd", "working_dir"].includes(name) ? place.map((fact) => fact.value) : name === "description" && command ? [explanation] : [];
  return others.some((other) => JSON.stringify(other) === JSON.stringify(value));
}

function sizeOf(command: Segment[]): string | null {
  const text = plainText(command);
  const lines = text.trimEnd().split("\n").length;
  return lines > 3 ? `${counted(lines, "line")}, all shown` : text.length > 300 ? `About ${counted(text.length, "character")}, all shown` : null;
}

function plainText(segments: Segment[]): string {
  return segments.map((segment) => (segment.kind === "text" ? segment.text : " ")).join("");
}
