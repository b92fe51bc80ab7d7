import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { FormDialog } from "@/components/ui/dialog";
import { TextField } from "@/components/ui/field";
import { Prose } from "@/components/ui/marked-text";
import { Row } from "@/components/ui/rows";
import { post } from "../../_data/api";
import { useWrite } from "../../_data/hooks";
import { useMay } from "../../_data/portal-context";
import { useSideRead } from "../../_data/side-reads";
import { useAsOpened } from "../../_data/use-as-opened";

export function OrganisationName(): ReactNode {
  const name = useSideRead("/api/v1/log", "the organisation’s name")?.organisation_name;
  const [isAsking, setAsking] = useState(false);
  const mayManage = useMay("manage_log");
  if (name === undefined) return null;
  return (
    <Row
      title="Organisation"
      note={
        <Prose>
          {name === null
            ? "Reports name the organisation only by its id."
            : `Reports name the organisation “${name}”.`}
        </Prose>
      }
    >
      {mayManage && (
        <Button onClick={() => setAsking(true)}>
          {name === null ? "Name the organisation" : "Rename"}
        </Button>
      )}
      {isAsking && <NameDialog name={name} onClose={() => setAsking(false)} />}
    </Row>
  );
}

function NameDialog({ name, onClose }: { name: string | null; onClose(): void }): ReactNode {
  const based_on = useAsOpened({ organisation_name: name });
  const save = useWrite((values: Record<string, string>) =>
    post("/api/v1/organisation", { body: { name: values.name ?? "", based_on } }),
  );
  return (
    <FormDialog
      title="Name the organisation"
      submit="Save"
      state={save}
      onSubmit={(values) => save.mutate(values, { onSuccess: onClose })}
      onClose={onClose}
    >
      <TextField
        label="Name"
        name="name"
        required
        defaultValue={based_on.organisation_name ?? ""}
        hint="A report has the name that was set by the end of its period."
      />
    </FormDialog>
  );
}
