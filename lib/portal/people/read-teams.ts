import { Refusal } from "@/lib/core/base/errors";
import type { Reader } from "@/lib/portal/db/platform";
import {
  defineSetting,
  readSetting,
  readSettingDespiteDamage,
} from "@/lib/portal/log/read-settings";

const TEAMS = defineSetting(["team.created", "team.removed"], (entries) => {
  const teams = new Set<string>();
  for (const { type, data } of entries) {
    if (type === "team.created") teams.add(data.team);
    else teams.delete(data.team);
  }
  return [...teams].sort();
});

export function readTeams(reader: Reader): Promise<string[]> {
  return readSetting(reader, TEAMS);
}

export function readTeamsToShow(reader: Reader): Promise<string[]> {
  return readSettingDespiteDamage(reader, TEAMS);
}

export async function requireTeams(reader: Reader, names: string[]): Promise<void> {
  const teams = await readTeams(reader);
  const unknown = names.find((name) => !teams.includes(name));
  if (unknown !== undefined) {
    throw new Refusal("invalid_request", `There is no team ${JSON.stringify(unknown)}.`);
  }
}
