import { portalOrigin } from "@/lib/agent/hook/credentials-file";
import { CLIENT_NAME, newHook } from "@/lib/agent/hook/hook-command";
import type { Agent } from "@/lib/core/agents/registry";
import { printError } from "../terminal";

const MANAGED_CLIENT = `/opt/holdpoint/${CLIENT_NAME}`;

/** The settings alone go to stdout, so that they can be piped into a file. */
export function printManagedSettings({ name, settings }: Agent, url: string | undefined): void {
  const portalUrl = url ? portalOrigin(url, "--url") : undefined;
  const hook = { ...newHook(name, MANAGED_CLIENT, null), portalUrl, isManaged: true };
  process.stdout.write(settings.install({ path: "the settings", text: "" }, hook));
  printError(settings.fleetAdvice);
  printError(
    `Each machine needs Node at ${process.execPath}, and the client at ${MANAGED_CLIENT}, ` +
      "where its user cannot change it.",
  );
  printError(
    "Each user needs a credential: connect --agent all stores one, " +
      "or set HOLDPOINT_URL and HOLDPOINT_TOKEN. Nothing was changed here.",
  );
}
