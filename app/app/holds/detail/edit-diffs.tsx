import type { ReactNode } from "react";
import { Marked } from "@/components/ui/marked-text";
import type { DiffLine, Edit } from "@/lib/core/wording/edit-diff";
import type { Patch } from "@/lib/core/wording/patch-diff";
import type { Segment } from "@/lib/core/wording/segments";
import { CodeBlock, FieldList } from "./field-list";

// Red and green would read as risk and safety. The sign is drawn by CSS, in a column that no text
// can reach.
const LOOKS = {
  kept: { Tag: "span", look: "text-muted before:content-['']" },
  removed: { Tag: "del", look: "bg-sunken before:content-['−']" },
  added: { Tag: "ins", look: "bg-chosen font-semibold before:content-['+']" },
  place: { Tag: "span", look: "text-muted italic before:content-['']" },
} as const;

/** A patch that "adds" a file also replaces one that is there. */
const FILE_CHANGES = { Add: "Write", Update: "Edit", Delete: "Delete" };

/**
 * Each names its two arguments and claims no more: the portal has not seen the file, and a text may
 * begin or end within a line.
 */
export function EditDiffs({ edits }: { edits: Edit[] }): ReactNode {
  if (edits.length === 0) return null;
  return (
    <>
      {edits.map((edit, position) => (
        <figure key={position} className="overflow-hidden rounded-md border">
          <figcaption className="flex flex-wrap gap-x-4 border-b px-3 py-1.5 font-mono text-xs text-muted">
            <span>− {edit.old.name}</span>
            <span>+ {edit.new.name}</span>
          </figcaption>
          <DiffLines lines={edit.lines} />
        </figure>
      ))}
      <details>
        <summary className="py-1 text-[13px] text-muted">
          The old and the new text, each whole
        </summary>
        <div className="mt-1">
          <FieldList fields={edits.flatMap((edit) => [edit.old, edit.new])} />
        </div>
      </details>
    </>
  );
}

export function PatchDiffs({ patch }: { patch: Patch }): ReactNode {
  return (
    <>
      {patch.files.map(({ change, path, movedTo, lines }, position) => (
        <figure key={position} className="overflow-hidden rounded-md border">
          <figcaption className="px-3 py-1.5 text-[13px] wrap-anywhere not-last:border-b">
            <span className="font-semibold">{FILE_CHANGES[change]}</span> <FilePath path={path} />
            {movedTo && (
              <>
                , and <span className="font-semibold">move</span> it to <FilePath path={movedTo} />
              </>
            )}
          </figcaption>
          {lines.length > 0 && <DiffLines lines={lines} />}
        </figure>
      ))}
      <details>
        <summary className="py-1 text-[13px] text-muted">The patch, as it was sent</summary>
        <div className="mt-1">
          <CodeBlock segments={patch.field.value} />
        </div>
      </details>
    </>
  );
}

function FilePath({ path }: { path: Segment[] }): ReactNode {
  return (
    <code dir="ltr" className="whitespace-break-spaces">
      <Marked segments={path} />
    </code>
  );
}

function DiffLines({ lines }: { lines: DiffLine[] }): ReactNode {
  return (
    <pre
      dir="ltr"
      className="py-1.5 text-[13px] leading-relaxed whitespace-break-spaces [tab-size:4]"
    >
      {lines.map(({ change, segments }, number) => {
        const { Tag, look } = LOOKS[change];
        return (
          <Tag
            key={number}
            className={
              "relative block min-h-lh pr-3 pl-8 no-underline before:absolute " +
              "before:inset-y-0 before:left-0 before:w-6 before:border-r " +
              `before:text-center ${look}`
            }
          >
            <Marked segments={segments} isCommand />
          </Tag>
        );
      })}
    </pre>
  );
}
