import type { ReactNode } from "react";
import { TextLink } from "@/components/ui/links";
import { Section } from "@/components/ui/page";
import { usePages } from "../../_data/hooks";
import { GrantRows } from "./grant-rows";
import { AS_GRANTS_RUN_OUT } from "./grant-standing";

/** A gate's live grants, or every grant of one of its sessions. */
export function GrantsSection({ gate, session }: { gate: string; session?: string }): ReactNode {
  const list = usePages("/api/v1/grants", {
    query: { gate, session, status: session ? "all" : "live" },
    ...AS_GRANTS_RUN_OUT,
  });
  return (
    <Section
      title="Grants"
      action={<TextLink href={`/app/grants?gate=${gate}`}>All of this gate’s grants</TextLink>}
    >
      <GrantRows list={list} whenEmpty={session ? "It has been given none." : "None is live."} />
    </Section>
  );
}
