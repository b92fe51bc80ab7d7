import type { ReactNode } from "react";
import { CopyBlock } from "@/components/ui/copy-block";
import { DownloadButton } from "@/components/ui/download-button";
import { Notice } from "@/components/ui/notice";
import { Time } from "@/components/ui/time";
import { counted } from "@/lib/core/base/numbers";
import type { LogSummary } from "@/lib/core/protocol/log-api";
import { downloadUrl } from "../../_data/api";

export function HeadCards({ log }: { log: LogSummary }): ReactNode {
  const since = log.keys.find((key) => key.verifier_key === log.verifier_key)?.since;
  return (
    <div className="grid grid-cols-1 gap-4 lg:grid-cols-2">
      <Card
        title="The signed head"
        lead="One signed fingerprint that covers every entry so far. Keep a copy outside the portal: against it, nobody can rewrite the past unnoticed, not even an admin."
        download={
          <DownloadButton
            url={downloadUrl("/api/v1/log/checkpoint")}
            fileName="holdpoint.checkpoint"
          >
            Download the head
          </DownloadButton>
        }
        note={log.head && `Covers ${counted(log.head.size, "entry", "entries")}`}
      >
        {log.head ? (
          <CopyBlock label="Root fingerprint">{log.head.root}</CopyBlock>
        ) : (
          <Notice tone="risk">The head does not carry this portal’s signature.</Notice>
        )}
      </Card>
      <Card
        title="The key to pin"
        lead="It checks the portal’s signature on every head and receipt. Save it once, now, and trust only your own copy later. It is public, and cannot sign."
        download={
          <DownloadButton url={downloadUrl("/api/v1/log/key")} fileName="holdpoint.vkey">
            Download the key
          </DownloadButton>
        }
        note={
          since && (
            <>
              In use since <Time at={since} as="day" />
            </>
          )
        }
      >
        <CopyBlock label="Verifier key">{log.verifier_key}</CopyBlock>
      </Card>
    </div>
  );
}

function Card({
  title,
  lead,
  download,
  note,
  children,
}: {
  title: string;
  lead: string;
  download: ReactNode;
  note: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <section className="flex flex-col gap-3 rounded-lg border p-4">
      <div>
        <h2 className="font-semibold">{title}</h2>
        <p className="mt-0.5 text-muted">{lead}</p>
      </div>
      {children}
      <div className="mt-auto flex flex-wrap items-center justify-between gap-2">
        <span className="text-[13px] text-muted">{note}</span>
        {download}
      </div>
    </section>
  );
}
