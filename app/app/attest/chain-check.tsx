import { ShieldCheck } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { Button } from "@/components/ui/button";
import { EntryLink } from "@/components/ui/links";
import { withLocalTimes } from "@/lib/core/system/local-times";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { counted } from "@/lib/core/base/numbers";
import type { CheckEvent, LogSummary } from "@/lib/core/protocol/log-api";
import { stream } from "../../_data/api";
import { readsOf } from "../../_data/hooks";

const STAGES = { entries: "Following the chain", tables: "Comparing the pages’ tables with it" };

/** A log this short is checked in about a second, so nobody has to ask. */
const CHECKED_UNASKED = 5000;

type LastCheck = LogSummary["last_check"];

export function ChainCheck({ size, last }: { size?: number; last?: LastCheck }): ReactNode {
  const [event, setEvent] = useState<CheckEvent | null>(null);
  const running = useRef<AbortController>(null);
  useEffect(() => () => running.current?.abort(), []);
  const client = useQueryClient();
  const check = useMutation({
    // A check makes no entry, so nothing else tells the page of its new record.
    onSuccess: () => void client.invalidateQueries(readsOf("/api/v1/log")),
    async mutationFn() {
      setEvent(null);
      running.current = new AbortController();
      let hasResult = false;
      await stream("/api/v1/log/check", running.current.signal, (next) => {
        hasResult = next.status !== "checking";
        setEvent(next);
      }).catch(() => {});
      if (!hasResult) {
        throw new Error("The check broke off before the end, so it shows nothing. Run it again.");
      }
    },
  });
  const { isIdle, mutate } = check;
  const isShort = size !== undefined && size <= CHECKED_UNASKED;
  useEffect(() => {
    if (isShort && isIdle) mutate();
  }, [isShort, isIdle, mutate]);
  const broken = event?.status === "broken" ? event : null;
  // An export or the schedule may find damage after this page's own check has passed.
  const failure = broken?.detail ?? last?.failure ?? null;
  return (
    <section className="grid grid-cols-1 gap-3 rounded-lg border p-4">
      <div className="flex flex-wrap items-center justify-between gap-3">
        <div className="max-w-2xl flex-1 basis-80">
          <h2 className="font-semibold">Has anything been changed?</h2>
          <p className="mt-0.5 text-muted">
            The server works out every fingerprint again, and holds the result against the signed
            head. To check without trusting the server, export a period.
          </p>
        </div>
        <Button
          look="primary"
          aria-busy={check.isPending}
          onClick={() => check.isPending || check.mutate()}
        >
          Check the whole chain
        </Button>
      </div>
      <ErrorNotice error={check.error} />
      {last && <LastPass last={last} />}
      {check.isPending && event?.status === "checking" && (
        <label className="grid gap-1 text-muted tabular-nums">
          {STAGES[event.stage]}: {event.checked.toLocaleString("en")} of{" "}
          {counted(event.size, "entry", "entries")}
          <progress
            max={2 * event.size}
            value={event.checked + (event.stage === "tables" ? event.size : 0)}
            className="w-full accent-ink"
          />
        </label>
      )}
      {event?.status === "intact" && failure === null && (
        <p role="status" className="flex gap-2 rounded-md bg-sunken px-3 py-2">
          <ShieldCheck aria-hidden className="mt-0.5 size-4 shrink-0" />
          <span>
            <strong>Intact.</strong> The {counted(event.size, "entry", "entries")} up to the check
            match the signed head, and the holds, decisions, members and gates match them.
          </span>
        </p>
      )}
      {failure !== null && (
        <Notice tone="risk">
          <p>
            <strong>The last check failed.</strong> {withLocalTimes(failure)}{" "}
            {broken && broken.index !== null && (
              <EntryLink index={broken.index}>See entry {broken.index}</EntryLink>
            )}
          </p>
          {last?.failure && (
            <p className="mt-1">
              No export is signed until a check passes. Keep a copy of the database, and find out
              who changed it. Then put back what was changed, or restore a backup from before that,
              and check again.
            </p>
          )}
        </Notice>
      )}
    </section>
  );
}

function LastPass({ last }: { last: LastCheck }): ReactNode {
  const passed =
    last.passed_at === null
      ? "None has passed yet."
      : `It last passed at ${last.passed_at}, with ${counted(last.size ?? 0, "entry", "entries")}.`;
  return (
    <p className="text-muted">The server runs this check twice a day. {withLocalTimes(passed)}</p>
  );
}
