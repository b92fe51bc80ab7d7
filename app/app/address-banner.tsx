import type { ReactNode } from "react";
import { Banner } from "./banners";

const withoutLoopbackName = (origin: string): string =>
  origin.replace(/\/\/(127\.0\.0\.1|\[::1\])(?=:|$)/, "//localhost");

/**
 * `reachedAt` is the origin in the browser's address bar. The server refuses a change that comes
 * from any but its own.
 */
export function AddressBanner({ url, reachedAt }: { url: string; reachedAt: string }): ReactNode {
  if (withoutLoopbackName(url) === withoutLoopbackName(reachedAt)) return null;
  return (
    <Banner>
      Nothing can be changed from this address, because the portal is set up for {url}. Go there, or
      start the server with <code className="wrap-anywhere">HOLDPOINT_URL={reachedAt}</code>.
    </Banner>
  );
}
