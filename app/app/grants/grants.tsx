"use client";

import type { ReactNode } from "react";
import { Page, Section } from "@/components/ui/page";
import { usePages } from "../../_data/hooks";
import { setUrlParams, useUrlParams } from "../../_data/url-state";
import { GateFilter } from "../gate-filter";
import { GrantRows } from "./grant-rows";
import { AS_GRANTS_RUN_OUT } from "./grant-standing";

export function Grants(): ReactNode {
  const gate = useUrlParams().get("gate") ?? "";
  const live = usePages("/api/v1/grants", {
    query: { status: "live", gate },
    ...AS_GRANTS_RUN_OUT,
  });
  const over = usePages("/api/v1/grants", {
    query: { status: "over", gate },
    ...AS_GRANTS_RUN_OUT,
  });
  return (
    <Page
      title="Grants"
      lead="With an approval, a reviewer can allow the same for a while. A call under a grant is logged, but no person sees it first."
      action={
        <div className="flex w-52">
          <GateFilter value={gate} onChange={(chosen) => setUrlParams({ gate: chosen })} />
        </div>
      }
    >
      <Section title="Live">
        <GrantRows list={live} whenEmpty="No grant is live." />
      </Section>
      {!!over.data?.length || (over.error && !live.error) ? (
        <Section title="Earlier">
          <GrantRows list={over} whenEmpty="None has ended." />
        </Section>
      ) : null}
    </Page>
  );
}
