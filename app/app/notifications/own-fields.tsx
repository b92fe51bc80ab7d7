// Draws the fields that a type of channel has of its own, from the portal's description of them.
import { type ComponentProps, type ReactNode, useState } from "react";
import { CheckField, CodeField, SelectField, TextField } from "@/components/ui/field";
import type { FormField, FormRow } from "@/lib/core/protocol/channel-types-api";
import type { ChannelItem } from "@/lib/core/protocol/channels-api";
import { type Settings, settingsOf } from "./channel-type";

type Values = Record<string, string>;

interface FormState {
  channel?: ChannelItem;
  values: Values;
  change(field: FormField, value: string): void;
}

const PLAIN = { autoComplete: "off", autoCapitalize: "none", spellCheck: false };

const INPUTS: Partial<Record<FormField["control"], ComponentProps<"input">>> = {
  url: { type: "url" },
  // A browser's own check of an address is stricter than the portal's.
  email: { inputMode: "email" },
  password: { type: "password", autoComplete: "new-password" },
  number: { type: "number" },
};

export function OwnFields({
  rows,
  channel,
}: {
  rows: FormRow[];
  channel?: ChannelItem;
}): ReactNode {
  const stored = settingsOf(channel);
  const [values, setValues] = useState(() => firstValues(rows, stored));
  // What a person has typed outranks what a choice suggests, unless they have emptied the field.
  const [typed, setTyped] = useState<Values>({});
  const state: FormState = {
    channel,
    values,
    change(field, value) {
      const kept = Object.fromEntries(Object.entries(typed).filter(([, text]) => text !== ""));
      setValues({ ...values, ...suggestedBy(field, value, stored), ...kept, [field.name]: value });
      setTyped({ ...typed, [field.name]: value });
    },
  };
  return rows.map((row, position) => {
    const isHidden = row.unless && values[row.unless.field] === row.unless.is;
    if (row.only_new && channel) return null;
    return !isHidden && <Row key={position} row={row} state={state} />;
  });
}

function firstValues(rows: FormRow[], stored: Settings): Values {
  const fields = rows.flatMap((row) => row.fields);
  const values: Values = {};
  for (const { name, options } of fields) {
    values[name] = String(stored[name] ?? options?.[0]?.value ?? "");
  }
  for (const field of fields) {
    Object.assign(values, suggestedBy(field, values[field.name], stored));
  }
  return values;
}

/** What a choice puts into other fields. The stored choice brings back their stored values. */
function suggestedBy(field: FormField, choice: string | undefined, stored: Settings): Values {
  const suggested = field.options?.find(({ value }) => value === choice)?.suggests ?? {};
  const source: Settings = stored[field.name] === choice ? stored : suggested;
  return Object.fromEntries(
    Object.keys(suggested).map((name) => [name, String(source[name] ?? "")]),
  );
}

function Row({ row, state }: { row: FormRow; state: FormState }): ReactNode {
  const { fields, toggle, summary } = row;
  const stored = settingsOf(state.channel);
  const isStored = Boolean(toggle ? stored[toggle.name] : state.channel);
  const [isOn, setOn] = useState(!toggle || isStored);
  const controls = (
    <div className={`grid items-start gap-3 ${columnsOf(fields)}`}>
      {fields.map((field) => (
        <Control key={field.name} field={field} isStored={isStored} state={state} />
      ))}
    </div>
  );
  const shown = summary ? (
    <details open={fields.some(({ name }) => stored[name])}>
      <summary className="min-h-6 text-muted">{summary}</summary>
      <div className="mt-1.5">{controls}</div>
    </details>
  ) : (
    controls
  );
  return (
    <>
      {toggle && (
        <CheckField
          label={toggle.label}
          checked={isOn}
          onChange={({ target }) => setOn(target.checked)}
        />
      )}
      {isOn && shown}
    </>
  );
}

function columnsOf([, second]: FormField[]): string {
  if (!second) return "grid-cols-1";
  return second.control === "number" ? "grid-cols-[minmax(0,1fr)_6rem]" : "grid-cols-2";
}

function Control({
  field,
  isStored,
  state: { channel, values, change },
}: {
  field: FormField;
  isStored: boolean;
  state: FormState;
}): ReactNode {
  const { name, label, control, hint, placeholder, options } = field;
  const isKept = field.secret && isStored;
  const props = {
    name,
    label,
    hint,
    value: values[name],
    required: !field.optional && !isKept,
    onChange: ({ target }: { target: { value: string } }) => change(field, target.value),
  };
  if (control === "select") {
    const chosen = options?.find(({ value }) => value === values[name]);
    return (
      <SelectField {...props} hint={chosen?.hint ?? hint}>
        {options?.map((option) => (
          <option key={option.value} value={option.value}>
            {option.label}
          </option>
        ))}
      </SelectField>
    );
  }
  const words = isKept ? keptWords(field, channel) : { placeholder };
  if (control === "lines") return <CodeField rows={3} {...PLAIN} {...props} {...words} />;
  return (
    <TextField
      min={field.min}
      max={field.max}
      {...PLAIN}
      {...INPUTS[control]}
      {...props}
      {...words}
    />
  );
}

/** What stands in for a stored secret, which is never shown. */
function keptWords(
  { control }: FormField,
  channel: ChannelItem | undefined,
): { placeholder: string; hint?: string } {
  if (control !== "url") return { placeholder: "Unchanged" };
  return {
    placeholder: `${channel?.destination}/…`,
    hint: "Leave it empty to keep the URL that is stored.",
  };
}
