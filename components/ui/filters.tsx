import { Search } from "lucide-react";
import { type ReactNode, type Ref, useEffect, useRef, useState } from "react";
import { limits } from "@/lib/core/protocol/limits";

const TYPING_PAUSE_MS = 200;

interface SearchProps {
  label: string;
  value: string;
  onChange(value: string): void;
  ref?: Ref<HTMLInputElement>;
}

export function SearchBox({ label, value, onChange, ref }: SearchProps): ReactNode {
  const [typed, setTyped] = useState<string | null>(null);
  useEffect(() => {
    if (typed === null) return;
    const timer = setTimeout(() => {
      onChange(typed);
      setTyped(null);
    }, TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed, onChange]);
  return (
    <div className="relative min-w-0 flex-1 basis-0">
      <Search
        aria-hidden
        className="pointer-events-none absolute top-1/2 left-2.5 size-4 -translate-y-1/2 text-muted"
      />
      <input
        ref={ref}
        type="search"
        aria-label={label}
        placeholder={label}
        maxLength={limits.labelCharacters}
        value={typed ?? value}
        onChange={(event) => setTyped(event.target.value)}
        onKeyDown={(event) => ["Enter", "Escape"].includes(event.key) && event.currentTarget.blur()}
        className="control w-full border-line pl-8"
      />
    </div>
  );
}

interface FilterProps {
  label: string;
  /** What the choice of no filter is called. */
  any: string;
  options: [value: string, name: string][];
  value: string;
  onChange(value: string): void;
}

export function Filter({ label, any, options, value, onChange }: FilterProps): ReactNode {
  const isByPointer = useRef(false);
  return (
    <select
      aria-label={label}
      value={value}
      onPointerDown={() => {
        isByPointer.current = true;
      }}
      onKeyDown={() => {
        isByPointer.current = false;
      }}
      onChange={({ target }) => {
        onChange(target.value);
        // Left in focus, it would take the next shortcut for an option's first letter. The arrow
        // keys need the focus to stay.
        if (isByPointer.current) target.blur();
      }}
      className="control min-w-0 flex-1 basis-0 truncate border-line pr-6 sm:max-w-52"
    >
      <option value="">{any}</option>
      {options.map(([optionValue, name]) => (
        <option key={optionValue} value={optionValue}>
          {name}
        </option>
      ))}
    </select>
  );
}
