import { readSettings } from "@/lib/portal/config/settings";
import { isSetUp, setupLink } from "@/lib/portal/people/first-admin";
import { limitMemory } from "@/lib/portal/server/limit-memory";
import { COULD_NOT_RUN } from "../program";
import { runUntilStopped } from "./run-until-stopped";
import { plainOutput, serverOutput } from "./server-output";

export async function serve({ dev = false }: { dev?: boolean }): Promise<void> {
  const output = dev ? plainOutput : serverOutput();
  try {
    const settings = readSettings(process.env);
    limitMemory();
    await runUntilStopped(
      settings,
      { isDev: dev, demo: null },
      output,
      async ({ portal, address }) => {
        const needsAdmin = !(await isSetUp(portal));
        // A space follows each address, so that it can be picked out of a JSON line too.
        output.say(
          `Holdpoint is ready at ${portal.url} (listening on ${address.address}, port ${address.port})`,
        );
        if (needsAdmin) {
          output.say(
            `Create the first admin with this one-time link: ${setupLink(portal)} (keep it to yourself)`,
          );
        }
      },
    );
  } catch (error) {
    output.fail(error);
    process.exit(COULD_NOT_RUN);
  }
}
