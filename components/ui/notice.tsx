import { Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { type Tone, TONES } from "./badge";
import { Prose } from "./marked-text";

export function Notice({
  tone = "neutral",
  children,
}: {
  tone?: Tone;
  children: ReactNode;
}): ReactNode {
  const Icon = tone === "neutral" ? Info : TriangleAlert;
  return (
    <div
      role={tone === "risk" ? "alert" : undefined}
      className={`flex gap-2 rounded-md px-3 py-2 text-left ${tone === "neutral" ? "bg-sunken" : TONES[tone]}`}
    >
      <Icon aria-hidden className="mt-0.5 size-4 shrink-0" />
      <div className="min-w-0 flex-1">{children}</div>
    </div>
  );
}

/** The API names a field as its JSON does, and a form shows it as a word. */
export function ErrorNotice({ error }: { error: Error | null }): ReactNode {
  if (!error) return null;
  const message = error.message.replace(
    /^[a-z_]+(?= must | is )/,
    (field) => `The ${field.replace("core_url", "engine’s URL").replaceAll("_", " ")}`,
  );
  return (
    <Notice tone="risk">
      <Prose>{message}</Prose>
    </Notice>
  );
}
