import { Refusal } from "@/lib/core/base/errors";
import type { Reader } from "@/lib/portal/db/platform";
import { readSettingEntries } from "@/lib/portal/log/read-settings";

export async function readTeams(reader: Reader): Promise<string[]> {
  const teams = new Set<string>();
  for (const entry of await readSettingEntries(reader, ["team.created", "team.removed"])) {
    if (entry.type === "team.created") teams.add(entry.data.team);
    else teams.delete(entry.data.team);
  }
  return [...teams].sort();
}

export async function requireTeams(reader: Reader, names: string[]): Promise<void> {
  const teams = await readTeams(reader);
  const unknown = names.find((name) => !teams.includes(name));
  if (unknown !== undefined) {
    throw new Refusal("invalid_request", `There is no team ${JSON.stringify(unknown)}.`);
  }
}
