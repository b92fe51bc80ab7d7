import type { ReactNode } from "react";

interface Props {
  legend: string;
  name: string;
  options: { value: string; name: string; note: string }[];
  defaultValue: string;
}

/** Radio buttons, for a choice whose options each need a sentence. */
export function Choices({ legend, name, options, defaultValue }: Props): ReactNode {
  return (
    <fieldset className="grid gap-1.5">
      <legend className="mb-1.5 font-medium">{legend}</legend>
      {options.map((option) => (
        <label
          key={option.value}
          className="flex cursor-pointer items-start gap-2.5 rounded-md border px-3 py-2 has-checked:border-ink"
        >
          <input
            type="radio"
            name={name}
            value={option.value}
            defaultChecked={option.value === defaultValue}
            className="mt-0.5 size-4 shrink-0 accent-ink"
          />
          <span>
            <span className="block font-medium">{option.name}</span>
            <span className="text-[13px] text-muted">{option.note}</span>
          </span>
        </label>
      ))}
    </fieldset>
  );
}
