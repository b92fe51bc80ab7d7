// What a client reported of its actions, in the portal or still on its machine.
import { createHash } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { detailOf } from "./callers";

export const sha256 = (content) => createHash("sha256").update(content).digest("hex");

/** Once the hold has one. */
export async function resultOf(t, hold) {
  await expect.poll(async () => (await detailOf(t, hold)).result).not.toBeNull();
  return (await detailOf(t, hold)).result;
}

/** The paths of the results that wait in the machine's journals. */
export function journalled(laptop) {
  const folder = join(laptop.home, ".config/holdpoint/journal");
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true }) : [];
  return names.filter((name) => name.endsWith(".result.json")).map((name) => join(folder, name));
}
