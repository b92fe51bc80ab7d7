import { once } from "node:events";
import type { Server } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { messageOf, OperatorError, systemCode } from "@/lib/core/base/errors";
import type { Settings } from "@/lib/portal/config/settings";

/** Hosts at which `localhost` reaches the portal. */
const LOCAL_HOSTS = ["127.0.0.1", "::1", "localhost", "0.0.0.0", "::"];

/** Returns the portal's URL. */
export async function listen(server: Server, { host, port, url }: Settings): Promise<string> {
  try {
    await once(server.listen({ host, port, backlog: 4096 }), "listening");
  } catch (error) {
    const code = systemCode(error);
    if (code === "EADDRINUSE") {
      throw new OperatorError(
        `Port ${port} is already in use: stop what is using it, or set PORT to another.`,
      );
    }
    if (code === "EACCES") {
      throw new OperatorError(
        `This user may not listen on port ${port}: set PORT to one above 1023.`,
      );
    }
    throw new OperatorError(
      `HOLDPOINT_HOST is ${JSON.stringify(host)}, which this machine cannot listen on (${code ?? messageOf(error)}).`,
    );
  }
  return (
    url ?? new URL(`http://${hostInUrl(host)}:${(server.address() as AddressInfo).port}`).origin
  );
}

function hostInUrl(host: string): string {
  if (LOCAL_HOSTS.includes(host)) return "localhost";
  return isIPv6(host) ? `[${host}]` : host;
}
