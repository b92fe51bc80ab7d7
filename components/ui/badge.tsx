import type { ReactNode } from "react";

export const TONES = {
  neutral: "bg-chosen text-ink",
  risk: "bg-risk-wash text-risk",
  urgent: "bg-urgent-wash text-urgent",
};

export type Tone = keyof typeof TONES;

export function Badge({
  tone = "neutral",
  children,
}: {
  tone?: Tone;
  children: ReactNode;
}): ReactNode {
  return (
    <span
      className={`inline-flex items-center gap-1 rounded px-1.5 py-0.5 text-xs font-medium [&>svg]:size-3.5 [&>svg]:shrink-0 ${TONES[tone]}`}
    >
      {children}
    </span>
  );
}
