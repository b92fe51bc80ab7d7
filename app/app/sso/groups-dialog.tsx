import { Plus, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { ROLE_WORDS } from "@/components/people/role-words";
import { Button } from "@/components/ui/button";
import { CheckList } from "@/components/ui/check-list";
import { FormDialog } from "@/components/ui/dialog";
import { SelectField, TextField } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { roles } from "@/lib/core/protocol/permissions";
import type { SsoSettings } from "@/lib/core/protocol/sso-api";
import { post } from "../../_data/api";
import { useWrite } from "../../_data/hooks";
import { useSideRead } from "../../_data/side-reads";
import { useAsOpened } from "../../_data/use-as-opened";

type Mapping = SsoSettings["groups"][number];

const NEW_MAPPING: Mapping = { group: "", role: "reviewer", teams: [] };

export function GroupsDialog({
  settings: current,
  onClose,
}: {
  settings: SsoSettings;
  onClose(): void;
}): ReactNode {
  const settings = useAsOpened(current);
  const teams =
    useSideRead("/api/v1/teams", "the teams")?.items.map(({ name }) => [name, name] as const) ?? [];
  const [groups, setGroups] = useState(
    settings.groups.length > 0 ? settings.groups : [NEW_MAPPING],
  );
  const save = useWrite(async () => {
    const idle = groups.find(({ role, teams }) => role === null && teams.length === 0);
    if (idle) throw new Error(`Give the group ${idle.group} a role or a team, or remove it.`);
    await post("/api/v1/sso", { body: { ...settings, groups, based_on: settings } });
  });
  const change = (place: number, changed: Partial<Mapping>): void =>
    setGroups(
      groups.map((mapping, other) => (other === place ? { ...mapping, ...changed } : mapping)),
    );
  return (
    <FormDialog
      title="Groups"
      submit="Save"
      isWide
      state={save}
      onSubmit={() => save.mutate(undefined, { onSuccess: onClose })}
      onClose={onClose}
    >
      {groups.map((mapping, place) => (
        <div
          key={place}
          role="group"
          aria-label={`Mapping ${place + 1}`}
          className="grid grid-cols-1 gap-3 rounded-lg border p-3"
        >
          <div className="grid grid-cols-[minmax(0,1fr)_auto] items-end gap-3 sm:grid-cols-[minmax(0,1fr)_10rem_auto]">
            <div className="max-sm:col-span-2">
              <TextField
                label="Group"
                required
                autoComplete="off"
                autoCapitalize="none"
                spellCheck={false}
                value={mapping.group}
                onChange={({ target }) => change(place, { group: target.value })}
              />
            </div>
            <SelectField
              label="Role"
              value={mapping.role ?? ""}
              onChange={({ target }) =>
                change(place, { role: roles.find((role) => role === target.value) ?? null })
              }
            >
              {roles.map((role) => (
                <option key={role} value={role}>
                  {ROLE_WORDS[role].name}
                </option>
              ))}
              <option value="">No role</option>
            </SelectField>
            <Button
              look="quiet"
              aria-label={`Remove mapping ${place + 1}`}
              onClick={() => setGroups(groups.filter((_, other) => other !== place))}
            >
              <Trash2 aria-hidden />
            </Button>
          </div>
          {teams.length > 0 && (
            <CheckList
              legend="Teams"
              options={teams}
              values={mapping.teams}
              onChange={(chosen) => change(place, { teams: chosen })}
            />
          )}
        </div>
      ))}
      <Button className="justify-self-start" onClick={() => setGroups([...groups, NEW_MAPPING])}>
        <Plus aria-hidden /> Add a group
      </Button>
      <Notice>
        Spell each group exactly as the provider does. Someone whose role came from a group, and who
        then has none that gives one, is removed at their next single sign-on.
      </Notice>
    </FormDialog>
  );
}
