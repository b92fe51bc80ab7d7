import { isSetUp, setupLink } from "@/lib/people/first-admin";
import { readSettings } from "@/lib/platform/settings";
import { limitMemory } from "@/lib/server/limit-memory";
import { runUntilStopped } from "./run-until-stopped";
import { print } from "./terminal";

export async function serve({ dev = false }: { dev?: boolean }): Promise<void> {
  const settings = readSettings(process.env);
  limitMemory();
  await runUntilStopped(settings, { isDev: dev, demo: null }, async ({ portal, address }) => {
    const needsAdmin = !(await isSetUp(portal));
    if (!settings.databaseUrl) print("The embedded database can lose data in a power cut. For production, set DATABASE_URL.");
    print(`Holdpoint is ready at ${portal.url}${settings.url ? ` (listening on ${address.address}, port ${address.port})` : ""}`);
    if (needsAdmin) print(`Create the first admin with this one-time link: ${setupLink(portal)}`);
  });
}
