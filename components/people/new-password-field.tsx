import { type ReactNode, useState } from "react";
import { TextField } from "@/components/ui/field";
import { limits } from "@/lib/core/protocol/limits";

export function NewPasswordField({ label, name }: { label: string; name: string }): ReactNode {
  const [isShown, setShown] = useState(false);
  const { min } = limits.passwordCharacters;
  const hint = (
    <span className="flex items-center justify-between">
      At least {min} characters.
      <button type="button" onClick={() => setShown(!isShown)} className="link min-h-6 px-1">
        {isShown ? "Hide" : "Show"}
      </button>
    </span>
  );
  return (
    <TextField
      label={label}
      name={name}
      type={isShown ? "text" : "password"}
      autoComplete="new-password"
      autoCapitalize="none"
      spellCheck={false}
      minLength={min}
      required
      hint={hint}
    />
  );
}
