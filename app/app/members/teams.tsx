import { type ReactNode, useState } from "react";
import type { UseQueryResult } from "@tanstack/react-query";
import { Button } from "@/components/ui/button";
import { FormDialog } from "@/components/ui/dialog";
import { TextField } from "@/components/ui/field";
import { Section } from "@/components/ui/page";
import { Row, Rows } from "@/components/ui/rows";
import { Loaded } from "@/components/ui/states";
import { counted } from "@/lib/core/base/numbers";
import type { List } from "@/lib/core/protocol/lists";
import type { TeamItem } from "@/lib/core/protocol/people-api";
import { post } from "../../_data/api";
import { useWrite } from "../../_data/hooks";
import { useMay } from "../../_data/portal-context";

export function Teams({ teams }: { teams: UseQueryResult<List<TeamItem>> }): ReactNode {
  const mayManage = useMay("manage_members");
  const [isMaking, setMaking] = useState(false);
  const [removing, setRemoving] = useState<string | null>(null);
  return (
    <Section
      title="Teams"
      lead="An approval rule can leave a hold to certain teams."
      action={mayManage && <Button onClick={() => setMaking(true)}>New team</Button>}
    >
      <Loaded what="the teams" read={teams}>
        {({ items }) => (
          <Rows whenEmpty="There are no teams.">
            {items.map(({ name, members }) => (
              <Row
                key={name}
                title={<bdi>{name}</bdi>}
                note={members === 0 ? "No members" : counted(members, "member")}
              >
                {mayManage && <Button onClick={() => setRemoving(name)}>Remove</Button>}
              </Row>
            ))}
          </Rows>
        )}
      </Loaded>
      {isMaking && <NewTeam onClose={() => setMaking(false)} />}
      {removing !== null && <RemoveTeam name={removing} onClose={() => setRemoving(null)} />}
    </Section>
  );
}

function NewTeam({ onClose }: { onClose(): void }): ReactNode {
  const create = useWrite(({ name = "" }: Record<string, string>) =>
    post("/api/v1/teams", { body: { name } }),
  );
  return (
    <FormDialog
      title="New team"
      submit="Make the team"
      state={create}
      onSubmit={(values) => create.mutate(values, { onSuccess: onClose })}
      onClose={onClose}
    >
      <TextField
        label="Name"
        name="name"
        required
        maxLength={64}
        autoCapitalize="none"
        autoComplete="off"
        hint="It is kept in lower case, and cannot be changed later."
      />
    </FormDialog>
  );
}

function RemoveTeam({ name, onClose }: { name: string; onClose(): void }): ReactNode {
  const remove = useWrite(() => post("/api/v1/teams/remove", { body: { name } }));
  return (
    <FormDialog
      title={
        <>
          Remove <bdi>{name}</bdi>?
        </>
      }
      submit="Remove team"
      look="risky"
      state={remove}
      onSubmit={() => remove.mutate(undefined, { onSuccess: onClose })}
      onClose={onClose}
    >
      <p>
        Its members leave it, and stay members of the portal. Nobody can then approve a pending hold
        that was left to this team alone.
      </p>
    </FormDialog>
  );
}
