import type { ReactNode } from "react";
import { Prose } from "@/components/ui/marked-text";
import { Notice } from "@/components/ui/notice";
import { Ago } from "@/components/ui/time";
import type { PauseItem } from "@/lib/core/protocol/log-api";

export function PauseNotice({
  pause,
  children,
}: {
  pause: PauseItem | null | undefined;
  children: string;
}): ReactNode {
  if (!pause) return null;
  return (
    <Notice tone="urgent">
      {pause.by} {children} <Ago at={pause.time} />
      <Prose>{pause.reason ? `: “${pause.reason}”` : "."}</Prose>
    </Notice>
  );
}
