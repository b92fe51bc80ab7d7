import type { ReactNode } from "react";
import { Ago } from "@/components/ui/time";
import { counted } from "@/lib/core/base/numbers";
import type { StreamProgress } from "@/lib/core/protocol/stream-api";
import { roughSpanWords } from "@/lib/core/wording/durations";

/** How far a stream of the log has come. It changes too often to be announced. */
export function StreamStatus({ stream }: { stream: StreamProgress }): ReactNode {
  const { lag_entries: entries, lag_seconds: seconds, sent_at: sentAt, error } = stream;
  const lag = `${counted(entries, "entry", "entries")} behind, by ${roughSpanWords(Math.max(1, seconds))}`;
  return (
    <>
      <p>
        {entries === 0 ? "Up to date" : lag}
        {" · "}
        {sentAt ? (
          <>
            Last sent <Ago at={sentAt} />
          </>
        ) : (
          "Nothing sent yet"
        )}
      </p>
      {error && (
        <p className="text-risk">
          {error} It keeps trying, and will go on from entry {stream.next_index}.
        </p>
      )}
    </>
  );
}
