import type { ReactNode } from "react";
import { Fact, Facts } from "@/components/ui/facts";
import { Marked } from "@/components/ui/marked-text";
import type { Field } from "@/lib/core/protocol/inbox-api";
import type { Segment } from "@/lib/core/wording/segments";

/** Longer values get the full width, under their name. */
const LONGEST_BESIDE_NAME = 120;

export function FieldList({ fields }: { fields: Field[] }): ReactNode {
  if (fields.length === 0) return null;
  return (
    <Facts>
      {[...fields.filter(isShort), ...fields.filter((field) => !isShort(field))].map(
        (field, position) => {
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
        },
      )}
    </Facts>
  );
}

function isShort({ value }: Field): boolean {
  const text = plainText(value);
  return text.length <= LONGEST_BESIDE_NAME && !text.includes("\n");
}

/** The block wraps and never scrolls by itself, so no part of a command can sit out of sight. */
export function CodeBlock({
  segments,
  isCommand = false,
}: {
  segments: Segment[];
  isCommand?: boolean;
}): ReactNode {
  return (
    <pre
      dir="ltr"
      className="rounded-md border bg-sunken px-3 py-2.5 text-[13px] leading-relaxed whitespace-break-spaces [tab-size:4]"
    >
      <Marked segments={segments} isCommand={isCommand} />
    </pre>
  );
}

export function plainText(segments: Segment[]): string {
  return segments.map((segment) => (segment.kind === "text" ? segment.text : " ")).join("");
}
