import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Section } from "@/components/ui/page";
import { Row, Rows } from "@/components/ui/rows";
import { Time } from "@/components/ui/time";
import type { LogSummary } from "@/lib/core/protocol/log-api";
import { post } from "../../_data/api";
import { useMay, usePortal } from "../../_data/portal-context";
import { ConfirmButton } from "../confirm-button";
import { RestoreButton } from "./restore-button";

export function LogKeys({ keys }: Pick<LogSummary, "keys">): ReactNode {
  const { problem } = usePortal();
  const actions = useMay("manage_log") && !problem && (
    <div className="flex flex-wrap gap-2">
      <RestoreButton isDetected={false} />
      <ConfirmButton
        label="Rotate the key"
        confirm="Sign with a new key"
        question="Why"
        onConfirm={(reason) => post("/api/v1/log/rotate-key", { body: { reason } })}
      >
        <p>
          From now on a new key signs every head, receipt and export. Auditors and witnesses must be
          given it by a way that they trust. What the old key signed still verifies under the old
          key.
        </p>
        <p>
          Back up the new key file in the data folder, and copy it to any other server: until then,
          that server cannot write.
        </p>
      </ConfirmButton>
    </div>
  );
  return (
    <Section
      title="Signing keys"
      lead="A bundle or receipt verifies under the key that was in use when it was made."
      action={actions}
    >
      <Rows>
        {keys.toReversed().map(({ verifier_key, since, until }) => (
          <Row
            key={since}
            title={<code className="text-xs font-normal select-all">{verifier_key}</code>}
            note={
              <>
                From <Time at={since} />
                {until && (
                  <>
                    {" "}
                    until <Time at={until} />
                  </>
                )}
              </>
            }
          >
            <Badge>{until ? "Retired" : "In use"}</Badge>
          </Row>
        ))}
      </Rows>
    </Section>
  );
}
