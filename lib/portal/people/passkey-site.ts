import { isIP } from "node:net";
import { Refusal } from "@/lib/core/base/errors";

/** Why no browser will use a passkey at this address, or null. */
export function passkeyProblem(url: string): string | null {
  const { hostname, protocol } = new URL(url);
  if (isIP(hostname.replace(/^\[|\]$/g, ""))) {
    return (
      `Passkeys need a host name, and this portal is at the IP address ${hostname}. ` +
      "Set HOLDPOINT_URL to a name, or to localhost."
    );
  }
  if (protocol !== "https:" && !/(^|\.)localhost$/.test(hostname)) {
    return (
      "Passkeys need https, except on localhost. " +
      "Put the portal behind TLS, and set HOLDPOINT_URL to that address."
    );
  }
  return null;
}

export function passkeySite(url: string): { rp_id: string; web_origin: string } {
  const problem = passkeyProblem(url);
  if (problem) throw new Refusal("invalid_request", problem);
  const { hostname, origin } = new URL(url);
  return { rp_id: hostname, web_origin: origin };
}
