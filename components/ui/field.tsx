import { type ComponentProps, type ReactNode, useId } from "react";

interface Labelled {
  label: string;
  hint?: ReactNode;
}

export function TextField({
  label,
  hint,
  ...props
}: Labelled & ComponentProps<"input">): ReactNode {
  return (
    <Field
      label={label}
      hint={hint}
      control={(ids) => (
        <input className="control w-full read-only:bg-sunken" {...ids} {...props} />
      )}
    />
  );
}

/** For code and lists, so it is in monospace. */
export function CodeField({
  label,
  hint,
  ...props
}: Labelled & ComponentProps<"textarea">): ReactNode {
  return (
    <Field
      label={label}
      hint={hint}
      control={(ids) => (
        <textarea
          spellCheck={false}
          autoCapitalize="off"
          className="control w-full py-1.5 font-mono md:text-[13px]"
          {...ids}
          {...props}
        />
      )}
    />
  );
}

export function SelectField({
  label,
  hint,
  ...props
}: Labelled & ComponentProps<"select">): ReactNode {
  return (
    <Field
      label={label}
      hint={hint}
      control={(ids) => <select className="control w-full" {...ids} {...props} />}
    />
  );
}

export function CheckField({
  label,
  hint,
  ...props
}: Labelled & ComponentProps<"input">): ReactNode {
  return (
    <label className="flex min-h-6 items-start gap-2.5">
      <input type="checkbox" className="mt-0.5 size-4 shrink-0 accent-ink" {...props} />
      <span>
        {label}
        {hint && <span className="block text-xs text-muted">{hint}</span>}
      </span>
    </label>
  );
}

/** What a form's fields hold, by name. */
export function valuesOf(form: HTMLFormElement): Record<string, string> {
  return Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value)]));
}

function Field({
  label,
  hint,
  control,
}: Labelled & { control(ids: { id: string; "aria-describedby"?: string }): ReactNode }): ReactNode {
  const id = useId();
  return (
    <div className="grid grid-cols-1 content-start gap-1.5">
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      {control({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && (
        <p id={`${id}-hint`} className="text-xs text-muted">
          {hint}
        </p>
      )}
    </div>
  );
}
