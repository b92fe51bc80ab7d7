import type { ReactNode } from "react";
import { TextLink } from "@/components/ui/links";
import { Prose } from "@/components/ui/marked-text";
import { Loaded } from "@/components/ui/states";
import { listed } from "@/lib/core/base/numbers";
import { agentTitle } from "@/lib/core/wording/connect-words";
import { useRead } from "../../../_data/hooks";

/** Each step replaces the control that had the focus, so its heading takes it. */
export function StepHeading({ children }: { children: string }): ReactNode {
  return (
    <h2 tabIndex={-1} ref={takeFocus} className="text-base font-semibold outline-none">
      {children}
    </h2>
  );
}

function takeFocus(element: HTMLElement | null): void {
  element?.focus();
}

export function Outcome({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div className="grid grid-cols-1 gap-1">
      <StepHeading>{title}</StepHeading>
      <div role="status">{children}</div>
    </div>
  );
}

export function Confirmed({ gateId, tokenId }: { gateId: string; tokenId: string }): ReactNode {
  const gate = useRead("/api/v1/gates/{id}", { id: gateId });
  return (
    <Outcome title="Confirmed">
      <Loaded what="the gate" read={gate}>
        {({ agents, label }) => {
          const titles = agents
            .filter(({ registration_token }) => registration_token === tokenId)
            .map(({ kind }) => agentTitle(kind ?? ""))
            .sort();
          if (titles.length === 0) return "Waiting for the machine, where connect must still run.";
          return (
            <>
              The machine has fetched a credential for {listed(titles, "and")}. Its terminal says
              what is left to do. You can disconnect each agent on the page of{" "}
              <TextLink href={`/app/gates/${gateId}`}>
                <Prose>{label}</Prose>
              </TextLink>
              .
            </>
          );
        }}
      </Loaded>
    </Outcome>
  );
}
