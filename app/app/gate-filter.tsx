import type { ReactNode } from "react";
import { Filter } from "@/components/ui/filters";
import { proseSegments, segmentsToText } from "@/lib/core/wording/segments";
import { useSideRead } from "../_data/side-reads";

export function GateFilter({
  any = "Any gate",
  value,
  onChange,
}: {
  any?: string;
  value: string;
  onChange(gate: string): void;
}): ReactNode {
  const gates = useSideRead("/api/v1/gates", "the gates")?.items ?? [];
  const options = gates.map(({ id, label, revoked_at }): [string, string] => [
    id,
    segmentsToText(proseSegments(label)) + (revoked_at ? " (revoked)" : ""),
  ]);
  return <Filter label="Gate" any={any} options={options} value={value} onChange={onChange} />;
}
