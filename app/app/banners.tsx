import { CirclePause, Eye, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { TONES } from "@/components/ui/badge";
import { TextLink } from "@/components/ui/links";
import { Prose } from "@/components/ui/marked-text";
import { listed } from "@/lib/core/base/numbers";
import type { PortalStatus } from "@/lib/core/protocol/log-api";
import { shortenMiddle } from "@/lib/core/wording/segments";

export function Banner({
  icon: Icon = TriangleAlert,
  tone = "risk",
  children,
}: {
  icon?: LucideIcon;
  tone?: "risk" | "urgent";
  children: ReactNode;
}): ReactNode {
  return (
    <div
      role={tone === "risk" ? "alert" : undefined}
      className={`flex gap-2 border-b px-4 py-2 max-md:py-1.5 max-md:text-xs/5 ${TONES[tone]}`}
    >
      <Icon aria-hidden className="mt-0.5 size-4 shrink-0" />
      <p className="min-w-0">{children}</p>
    </div>
  );
}

/** On every page, so that neither state can be forgotten. */
export function EngineBanners({
  pauses,
  observing,
}: Pick<PortalStatus, "pauses" | "observing">): ReactNode {
  const gates = pauses.flatMap(({ gate }) => gate ?? []);
  const isAll = gates.length < pauses.length;
  const isOutranked = isAll || observing.every(({ id }) => gates.some((gate) => gate.id === id));
  return (
    <>
      {pauses.length > 0 && (
        <Banner icon={CirclePause}>
          {isAll ? (
            <GatesLink gates={[]}>All agents are paused.</GatesLink>
          ) : (
            <GatesLink gates={gates}>{`The agents of ${namesOf(gates)} are paused.`}</GatesLink>
          )}{" "}
          Their holds cannot be approved.
        </Banner>
      )}
      {observing.length > 0 && (
        <Banner icon={Eye} tone="urgent">
          <GatesLink gates={observing}>{`Observe mode is on for ${namesOf(observing)}.`}</GatesLink>{" "}
          {isOutranked
            ? "The pause outranks it."
            : "What the policy would hold or deny is allowed."}
        </Banner>
      )}
    </>
  );
}

function GatesLink({ gates, children }: { gates: { id: string }[]; children: string }): ReactNode {
  return (
    <TextLink
      href={gates.length === 1 ? `/app/gates/${gates[0]?.id}` : "/app/gates"}
      className="font-medium"
    >
      <Prose>{children}</Prose>
    </TextLink>
  );
}

function namesOf(gates: { name: string }[]): string {
  return gates.length > 2
    ? `${gates.length} gates`
    : listed(
        gates.map(({ name }) => `“${shortenMiddle(name, 40)}”`),
        "and",
      );
}
