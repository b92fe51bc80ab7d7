import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { ButtonAnchor, ButtonLink } from "@/components/ui/button";
import { Prose } from "@/components/ui/marked-text";
import { Row } from "@/components/ui/rows";
import { Time } from "@/components/ui/time";
import { periodWords } from "@/lib/core/base/periods";
import type { AttestationItem } from "@/lib/core/protocol/attestations-api";
import { downloadUrl } from "../../_data/api";

export function ExportRow({ item }: { item: AttestationItem }): ReactNode {
  const title = (
    <>
      {periodWords(item)}
      {item.status === "failed" && <Badge tone="risk">Failed</Badge>}
      {item.include_secrets && <Badge tone="urgent">Includes secrets</Badge>}
    </>
  );
  const note = (
    <>
      {item.requested_by ?? "Monthly"} · <Time at={item.requested_at} />
      {item.bytes !== null &&
        ` · ${item.bytes < 1e6 ? `${Math.ceil(item.bytes / 1e3)} kB` : `${(item.bytes / 1e6).toFixed(1)} MB`}`}
      {item.sha256 && (
        <p className="text-xs">
          SHA-256 <code className="select-all">{item.sha256}</code>
        </p>
      )}
      {item.erased_index !== null && (
        <p>
          Its bundle held a command that entry {item.erased_index} erased, so it was deleted. Copies
          that were downloaded still verify.
        </p>
      )}
      {item.error && (
        <p role="alert" className="text-risk">
          <Prose>{item.error}</Prose>
        </p>
      )}
    </>
  );
  return (
    <Row title={title} note={note}>
      {item.status === "building" && (
        <label className="flex items-center gap-2 text-[13px] text-muted tabular-nums">
          Building, {item.progress}%
          <progress max={100} value={item.progress} className="w-32 accent-ink" />
        </label>
      )}
      {item.status === "ready" && (
        <>
          <ButtonLink href={`/app/attest/${item.id}`}>Read the report</ButtonLink>
          {item.erased_index === null && <BundleLink id={item.id} />}
        </>
      )}
    </Row>
  );
}

/** A plain link, so that the browser streams a large bundle to disk. */
export function BundleLink({ id }: { id: string }): ReactNode {
  return (
    <ButtonAnchor href={downloadUrl("/api/v1/attestations/{id}/bundle", { id })} download>
      <Download aria-hidden /> Bundle
    </ButtonAnchor>
  );
}
