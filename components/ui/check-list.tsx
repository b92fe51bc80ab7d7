import type { ReactNode } from "react";

interface Props<Value extends string> {
  legend: string;
  hint?: ReactNode;
  options: readonly (readonly [value: Value, name: string])[];
  values: readonly Value[];
  onChange(values: Value[]): void;
}

/** Any number of a few short options. */
export function CheckList<Value extends string>({
  legend,
  hint,
  options,
  values,
  onChange,
}: Props<Value>): ReactNode {
  return (
    <fieldset className="min-w-0">
      <legend className="mb-1.5 font-medium">{legend}</legend>
      <div className="flex flex-wrap gap-1.5">
        {options.map(([value, name]) => (
          <label
            key={value}
            className="flex min-h-10 max-w-full cursor-pointer items-center gap-2 rounded-md border px-2.5 has-checked:border-ink md:min-h-8"
          >
            <input
              type="checkbox"
              checked={values.includes(value)}
              onChange={({ target }) =>
                onChange(
                  target.checked ? [...values, value] : values.filter((other) => other !== value),
                )
              }
              className="size-4 shrink-0 accent-ink"
            />
            <bdi className="min-w-0">{name}</bdi>
          </label>
        ))}
      </div>
      {hint && <p className="mt-1.5 text-xs text-muted">{hint}</p>}
    </fieldset>
  );
}
