"use client";

import { Cable, ChevronRight, Plus } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { hasFreshRefusal, RefusalList } from "@/components/gates/refusal-list";
import { Button } from "@/components/ui/button";
import { withLocalTimes } from "@/lib/core/system/local-times";
import { TextLink } from "@/components/ui/links";
import { Prose } from "@/components/ui/marked-text";
import { Page, Section } from "@/components/ui/page";
import { Rows } from "@/components/ui/rows";
import { EmptyState, Loaded } from "@/components/ui/states";
import { Ago } from "@/components/ui/time";
import type { GateItem } from "@/lib/core/protocol/gates-api";
import { useRead } from "../../_data/hooks";
import { useMay, usePortal } from "../../_data/portal-context";
import { useSideRead } from "../../_data/side-reads";
import { setUrlParams, useUrlParams } from "../../_data/url-state";
import { GateActivity, GateBadges } from "./gate-summary";
import { PauseButton, usePause } from "./pause-button";
import { PauseNotice } from "./pause-notice";
import { RegisterGate } from "./register-gate";

/** Contact and refusals are not logged, and an operator watches them while mending a gate. */
export const WATCH = { everyMs: 2000 };

export function Gates(): ReactNode {
  const gates = useRead("/api/v1/gates", WATCH);
  const mayRead = useMay("read");
  const mayRegister = useMay("manage_gates");
  const isRegistering = useUrlParams().has("register") && mayRegister;
  const pause = usePause(null);
  const register = mayRegister && (
    <div className="flex flex-wrap gap-2">
      <PauseButton gate={null} />
      <Button look="primary" onClick={() => setUrlParams({ register: "1" })}>
        <Plus aria-hidden /> Register a gate
      </Button>
    </div>
  );
  return (
    <Page
      title="Gates"
      lead={
        "A gate stands before an agent. It asks the built-in engine about each action, " +
        "or sends the ones that it has held itself." +
        (mayRead ? "" : " Open one to connect an agent of yours.")
      }
      action={register}
    >
      <p className="-my-4 md:hidden">
        <TextLink href="/app/agents">See the connected agents</TextLink>
      </p>
      <PauseNotice pause={pause}>paused all agents</PauseNotice>
      <Loaded what="the gates" read={gates}>
        {({ items }) =>
          items.length > 0 ? (
            <Rows>
              {items.map((gate) => (
                <GateRow key={gate.id} gate={gate} />
              ))}
            </Rows>
          ) : (
            <EmptyState icon={Cable} title="No gates yet">
              <p className="text-muted">
                {mayRegister
                  ? "Register one to get its secrets, and a command that sends a first hold."
                  : "An admin registers them."}
              </p>
            </EmptyState>
          )
        }
      </Loaded>
      {mayRead && <UnknownCallers />}
      {isRegistering && <RegisterGate onClose={() => setUrlParams({ register: null })} />}
    </Page>
  );
}

function UnknownCallers(): ReactNode {
  const refusals = useSideRead("/api/v1/refusals", "the refused requests", WATCH)?.items ?? [];
  if (refusals.length === 0) return null;
  return (
    <Section
      title="Refused, from no known gate"
      lead="The token of these requests named no gate of this portal."
    >
      <RefusalList refusals={refusals} />
    </Section>
  );
}

function GateRow({ gate }: { gate: GateItem }): ReactNode {
  const status = usePortal();
  const [refusal] = gate.refusals;
  return (
    <li>
      <Link
        href={`/app/gates/${gate.id}`}
        prefetch={false}
        className="flex items-center gap-3 px-4 py-3 -outline-offset-2 hover:bg-sunken"
      >
        <span className="grid min-w-0 flex-1 grid-cols-1 gap-0.5">
          <span className="flex flex-wrap items-center gap-x-2 gap-y-1 font-medium">
            <Prose>{gate.label}</Prose>
            <GateBadges gate={gate} status={status} />
          </span>
          <span className="text-[13px] text-muted">
            <GateActivity gate={gate} />
          </span>
          {refusal && hasFreshRefusal(gate) && (
            <span className="text-[13px] text-risk">
              Refused <Ago at={refusal.last_at} />: <Prose>{withLocalTimes(refusal.detail)}</Prose>
            </span>
          )}
        </span>
        <ChevronRight aria-hidden className="size-4 shrink-0 text-muted" />
      </Link>
    </li>
  );
}
