import Link from "next/link";
import type { ReactNode } from "react";
import { SETTING_PLACES } from "./places";

/** A phone's bar has room for one stop for all the settings, so their pages carry these. */
export function SettingTabs({ pathname }: { pathname: string }): ReactNode {
  if (!SETTING_PLACES.some(({ href }) => pathname.startsWith(href))) return null;
  return (
    <nav aria-label="Settings" className="flex shrink-0 overflow-x-auto border-b px-2 md:hidden">
      {SETTING_PLACES.map(({ href, name }) => (
        <Link
          key={href}
          href={href}
          prefetch={false}
          ref={(link) =>
            void (
              pathname.startsWith(href) &&
              link?.scrollIntoView({ block: "nearest", inline: "nearest" })
            )
          }
          aria-current={pathname.startsWith(href) ? "page" : undefined}
          className="flex min-h-11 items-center border-b-2 border-transparent px-2.5 font-medium whitespace-nowrap text-muted -outline-offset-2 aria-[current]:border-ink aria-[current]:text-ink"
        >
          {name}
        </Link>
      ))}
    </nav>
  );
}
