import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { FormDialog } from "@/components/ui/dialog";
import { ErrorNotice } from "@/components/ui/notice";
import { Row } from "@/components/ui/rows";
import type { ExportSchedule } from "@/lib/core/protocol/attestations-api";
import { post } from "../../_data/api";
import { useWrite } from "../../_data/hooks";
import { useMay } from "../../_data/portal-context";
import type { BodyOf } from "../../_data/route-types";
import { useSideRead } from "../../_data/side-reads";
import { ownZone, ZoneField } from "./zone-field";

/** The dialog opens only while there is none. */
const NO_SCHEDULE: ExportSchedule = { time_zone: null };

export function Schedule(): ReactNode {
  const schedule = useSideRead("/api/v1/attestation-schedule", "the export schedule");
  const [isAsking, setAsking] = useState(false);
  const save = useWrite((body: BodyOf<"/api/v1/attestation-schedule">) =>
    post("/api/v1/attestation-schedule", { body }),
  );
  const mayManage = useMay("manage_log");
  if (!schedule) return null;
  return (
    <Row
      title="Monthly exports"
      note={
        schedule.time_zone
          ? `Each month is exported by itself once it has ended in ${schedule.time_zone}.`
          : "Months are not exported by themselves."
      }
    >
      {mayManage && (
        <Button
          onClick={() =>
            schedule.time_zone
              ? save.mutate({ time_zone: null, based_on: schedule })
              : setAsking(true)
          }
        >
          {schedule.time_zone ? "Stop monthly exports" : "Export every month"}
        </Button>
      )}
      {!isAsking && <ErrorNotice error={save.error} />}
      {isAsking && (
        <FormDialog
          title="Export every month"
          submit="Schedule"
          state={save}
          onSubmit={({ time_zone = "" }) =>
            save.mutate({ time_zone, based_on: NO_SCHEDULE }, { onSuccess: () => setAsking(false) })
          }
          onClose={() => setAsking(false)}
        >
          <ZoneField name="time_zone" defaultValue={ownZone()} />
          <p className="text-muted">
            The first will be this month, once it has ended. Commands that may hold secrets are
            withheld.
          </p>
        </FormDialog>
      )}
    </Row>
  );
}
