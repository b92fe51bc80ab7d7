import { Refusal } from "@/lib/core/base/errors";
import type { EntryData } from "@/lib/core/protocol/entries";
import type { Reader } from "@/lib/portal/db/platform";
import {
  defineSetting,
  readSetting,
  readSettingDespiteDamage,
} from "@/lib/portal/log/read-settings";

export type Sso = EntryData<"sso.configured">;

const SSO = defineSetting(["sso.configured", "sso.removed"], (entries): Sso | null => {
  const last = entries.at(-1);
  return last?.type === "sso.configured" ? last.data : null;
});

export function readSso(reader: Reader): Promise<Sso | null> {
  return readSetting(reader, SSO);
}

/** An admin must be able to sign in and see that the log is damaged. */
export function readSsoDespiteDamage(reader: Reader): Promise<Sso | null> {
  return readSettingDespiteDamage(reader, SSO, { mustBeReadable: true });
}

export async function refuseIfSsoRequired(reader: Reader): Promise<void> {
  if ((await readSsoDespiteDamage(reader))?.required) {
    throw new Refusal("sso_required", "This portal requires single sign-on.");
  }
}
