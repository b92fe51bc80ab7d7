import { Refusal } from "@/lib/base/errors";
import { readSettingEntries } from "@/lib/evidence/read-settings";
import type { Reader } from "@/lib/platform/platform";
import type { EntryData } from "@/lib/protocol/entries";

export type Sso = EntryData<"sso.configured">;

/** Read afresh each time, so that a change takes effect on every server at once. */
export async function readSso(reader: Reader): Promise<Sso | null> {
  const last = (await readSettingEntries(reader, ["sso.configured", "sso.removed"])).at(-1);
  return last?.type === "sso.configured" ? last.data : null;
}

export async function refuseIfSsoRequired(reader: Reader): Promise<void> {
  if ((await readSso(reader))?.required)
    throw new Refusal("sso_required", "This portal requires single sign-on.");
}
