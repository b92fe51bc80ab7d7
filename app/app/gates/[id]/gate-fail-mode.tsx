import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { Choices } from "@/components/ui/choices";
import { FormDialog } from "@/components/ui/dialog";
import { TextField } from "@/components/ui/field";
import { TextLink } from "@/components/ui/links";
import { Row } from "@/components/ui/rows";
import { type FailMode, isFailMode } from "@/lib/core/protocol/fail-modes";
import type { GateDetail } from "@/lib/core/protocol/gates-api";
import type { FailModeBody } from "@/lib/core/protocol/ungoverned-api";
import { post } from "../../../_data/api";
import { useWrite } from "../../../_data/hooks";
import { useMay } from "../../../_data/portal-context";

const CHOICES: Record<FailMode | "machines", { name: string; note: string }> = {
  machines: {
    name: "Each machine chooses",
    note: "Its own hook.json or SDK option applies. Without one, nothing runs.",
  },
  closed: { name: "Closed", note: "Nothing runs until the portal is back." },
  reads: { name: "Reads", note: "Internal reads run, and nothing else." },
  confined: {
    name: "Confined",
    note: "Reads, edits, builds, tests and local git go on inside the project. Nothing else does.",
  },
  open: { name: "Open", note: "Nearly anything runs, even what the policy would hold or deny." },
};

export function GateFailMode({ gate }: { gate: GateDetail }): ReactNode {
  const mayManage = useMay("manage_gates");
  const mayRead = useMay("read");
  const [isAsking, setAsking] = useState(false);
  const { name, note } = CHOICES[gate.fail_mode ?? "machines"];
  return (
    <Row title={`In an outage: ${name.toLowerCase()}`} note={note}>
      {mayRead && (
        <TextLink href={`/app/decisions?gate=${gate.id}&verdict=ungoverned`} className="mr-2">
          What ran ungoverned
        </TextLink>
      )}
      {mayManage && <Button onClick={() => setAsking(true)}>Set the fail mode</Button>}
      {isAsking && <FailModeDialog gate={gate} onClose={() => setAsking(false)} />}
    </Row>
  );
}

function FailModeDialog({ gate, onClose }: { gate: GateDetail; onClose(): void }): ReactNode {
  const write = useWrite((body: FailModeBody) =>
    post("/api/v1/gates/{id}/fail-mode", { id: gate.id, body }),
  );
  return (
    <FormDialog
      title="Set the fail mode"
      submit="Set it"
      look="primary"
      state={write}
      onSubmit={({ fail_mode, reason = "" }) =>
        write.mutate(
          { fail_mode: isFailMode(fail_mode) ? fail_mode : null, reason },
          { onSuccess: onClose },
        )
      }
      onClose={onClose}
    >
      <Choices
        legend="What runs while the portal is unreachable"
        name="fail_mode"
        options={Object.entries(CHOICES).map(([value, words]) => ({ value, ...words }))}
        defaultValue={gate.fail_mode ?? "machines"}
      />
      <p className="text-[13px] text-muted">
        A machine learns it with its next call, and it then outranks that machine’s own setting.
        What runs this way is reported when the portal is back. A client from release 1 does
        neither.
      </p>
      <TextField label="Why" name="reason" required autoComplete="off" />
    </FormDialog>
  );
}
