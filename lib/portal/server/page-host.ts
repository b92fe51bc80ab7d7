// Next bundles its own copy of every module, so what the pages need from the running server crosses
// on `globalThis`.
import type { AuthOptions } from "next-auth";

export interface SignInWays {
  passkey: boolean;
  sso: "off" | "allowed" | "required";
}

export interface PageHost {
  url: string;
  /** What the commands on the pages call Holdpoint. */
  program: string;
  authOptions(headers: Headers): Promise<AuthOptions>;
  /** The throwaway sign-in of a demo, which its pages show. */
  demo: { email: string; password: string } | null;
  isSetUp(): Promise<boolean>;
  signInWays(): Promise<SignInWays>;
}

const shared = globalThis as { holdpointPageHost?: PageHost };

export function sharePageHost(host: PageHost): void {
  shared.holdpointPageHost = host;
}

export function pageHost(): PageHost {
  if (!shared.holdpointPageHost) {
    throw new Error("Holdpoint's pages need its own server: use `npm start` or `npm run dev`.");
  }
  return shared.holdpointPageHost;
}
