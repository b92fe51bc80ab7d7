// The portal's answers are not signed, so only TLS or the loopback interface keeps them genuine.
import { OperatorError } from "@/lib/core/base/errors";
import { isRemoteHttp } from "@/lib/core/base/remote-http";

export interface Transport {
  /** Accepts plain HTTP to another machine, where anyone on the path can forge an approval. */
  allowHttp?: boolean;
}

export const ALLOW_BY_VARIABLE = "set HOLDPOINT_ALLOW_HTTP=1";

export function isHttpAllowed({ allowHttp }: Transport): boolean {
  return allowHttp === true || process.env.HOLDPOINT_ALLOW_HTTP?.trim() === "1";
}

/** `remedy` says how the operator allows it here. The error is no outage, so nothing fails open. */
export function refusePlainHttp(url: string, transport: Transport, remedy: string): void {
  if (!isRemoteHttp(url) || isHttpAllowed(transport)) return;
  throw new OperatorError(
    `${new URL(url).origin} is plain HTTP to another machine, where anyone on the path could ` +
      "forge an approval. Connect to an https address. Or, if you trust that network, as between " +
      `a container and its host, ${remedy}.`,
  );
}
