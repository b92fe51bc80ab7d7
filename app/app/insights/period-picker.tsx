import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { TextField } from "@/components/ui/field";
import { Filter } from "@/components/ui/filters";
import { insightLimits } from "@/lib/core/protocol/insight-limits";
import { setUrlParams } from "../../_data/url-state";
import { GateFilter } from "../gate-filter";

const LENGTHS = ["7", "30", "90", "365"];
const OTHER = "other";

/** The address has either `days`, which end today, or `first` and `last`. */
export function daysIn(params: URLSearchParams): { first: string; last: string } {
  const length = LENGTHS.find((days) => days === params.get("days"));
  return {
    first: length ? dayBefore(Number(length) - 1) : (params.get("first") ?? ""),
    last: length ? dayBefore(0) : (params.get("last") ?? ""),
  };
}

export function PeriodPicker({ params }: { params: URLSearchParams }): ReactNode {
  const [isChoosing, setChoosing] = useState(false);
  const isOther = isChoosing || params.has("first") || params.has("last");
  const { first, last } = daysIn(params);
  function choose(choice: string): void {
    setChoosing(choice === OTHER);
    if (choice !== OTHER) setUrlParams({ days: choice, first: null, last: null });
  }
  return (
    <div className="grid grid-cols-1 gap-3">
      <div className="flex gap-2">
        <Filter
          label="Period"
          any={`Last ${insightLimits.usualDays} days`}
          options={[
            ...LENGTHS.map((days): [string, string] => [days, `Last ${days} days`]),
            [OTHER, "Other days…"],
          ]}
          value={isOther ? OTHER : (params.get("days") ?? "")}
          onChange={choose}
        />
        <GateFilter
          any="All gates"
          value={params.get("gate") ?? ""}
          onChange={(gate) => setUrlParams({ gate })}
        />
      </div>
      {isOther && (
        <form
          className="grid grid-cols-2 items-end gap-2 sm:grid-cols-[13rem_13rem_auto] sm:justify-start"
          onSubmit={(event) => {
            event.preventDefault();
            const days = Object.fromEntries(new FormData(event.currentTarget));
            setUrlParams({ days: null, ...(days as Record<string, string>) });
          }}
        >
          <TextField
            label="First day"
            name="first"
            type="date"
            required
            defaultValue={first || dayBefore(insightLimits.usualDays - 1)}
          />
          <TextField
            label="Last day"
            name="last"
            type="date"
            required
            defaultValue={last || dayBefore(0)}
          />
          <Button type="submit">Show</Button>
        </form>
      )}
    </div>
  );
}

/** By the viewer's calendar. */
function dayBefore(days: number): string {
  const today = new Date();
  const day = Date.UTC(today.getFullYear(), today.getMonth(), today.getDate() - days);
  return new Date(day).toISOString().slice(0, 10);
}
