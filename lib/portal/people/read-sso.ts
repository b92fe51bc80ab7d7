import { Refusal } from "@/lib/core/base/errors";
import type { EntryData } from "@/lib/core/protocol/entries";
import type { Reader } from "@/lib/portal/db/platform";
import { readSettingEntries } from "@/lib/portal/log/read-settings";

export type Sso = EntryData<"sso.configured">;

/** Read afresh each time, so that a change takes effect on every server at once. */
export async function readSso(reader: Reader): Promise<Sso | null> {
  const last = (await readSettingEntries(reader, ["sso.configured", "sso.removed"])).at(-1);
  return last?.type === "sso.configured" ? last.data : null;
}

export async function refuseIfSsoRequired(reader: Reader): Promise<void> {
  if ((await readSso(reader))?.required) {
    throw new Refusal("sso_required", "This portal requires single sign-on.");
  }
}
