import { type ReactNode, useState } from "react";
import { ButtonAnchor } from "@/components/ui/button";
import { CopyBlock } from "@/components/ui/copy-block";
import { Dialog } from "@/components/ui/dialog";
import { useLinkToken } from "../../_data/url-state";

const NOTE = /^\S+\n\d+\n\S+\n\n(— \S+ \S+\n)+$/;

/**
 * A push cannot carry a file, so its checkpoint rides in the fragment of the address that it opens.
 */
export function PushedCheckpoint(): ReactNode {
  const checkpoint = new URLSearchParams(useLinkToken() ?? "").get("checkpoint");
  const [isClosed, setClosed] = useState(false);
  if (!checkpoint || isClosed || !NOTE.test(checkpoint)) return null;
  return (
    <Dialog title="Daily checkpoint" onClose={() => setClosed(true)}>
      <CopyBlock label="Checkpoint">{checkpoint}</CopyBlock>
      <p className="text-muted">
        This came with the link that you opened. Keep it outside the portal;{" "}
        <code>holdpoint verify --after</code> checks its signature, and that the log still continues
        it.
      </p>
      <ButtonAnchor
        look="primary"
        download="checkpoint.txt"
        href={`data:text/plain;charset=utf-8,${encodeURIComponent(checkpoint)}`}
      >
        Save as a file
      </ButtonAnchor>
    </Dialog>
  );
}
