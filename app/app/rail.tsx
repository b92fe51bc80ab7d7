import { Settings } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { Logo } from "@/components/shell/logo";
import { type Role, roleMay } from "@/lib/core/protocol/permissions";
import { ACCOUNT_PLACE, type Place, SETTING_PLACES, WORK_PLACES } from "./places";

interface Props {
  pathname: string;
  /** The holds that wait for this member, or null when that is not known. */
  pending: number | null;
  member: { email: string; role: Role } | null;
}

/**
 * A rail on a wide screen, and a bar within the thumb's reach on a phone. There it makes way for a
 * hold's decision bar.
 */
export function Rail({ pathname, pending, member }: Props): ReactNode {
  const mayGo = ({ needs }: Place): boolean =>
    member ? roleMay(member.role, needs) : needs === "read_own";
  const isHere = ({ href }: Place): boolean => pathname.startsWith(href);
  const settings = SETTING_PLACES.filter(mayGo);
  return (
    <nav
      aria-label="Main"
      className="flex shrink-0 flex-col bg-canvas max-md:order-last max-md:border-t max-md:group-has-data-hold-open:hidden md:w-48 md:overflow-y-auto md:border-r md:p-2"
    >
      <div className="hidden px-2 pt-2 pb-4 md:block">
        <Logo />
      </div>
      <ul className="flex md:flex-col md:gap-0.5">
        {WORK_PLACES.filter(mayGo).map((place) => (
          <Stop
            key={place.href}
            place={place}
            isCurrent={isHere(place)}
            count={place.name === "Holds" ? pending : null}
            className={place.isWideOnly ? "max-md:hidden" : ""}
          />
        ))}
        {settings[0] && (
          <Stop
            place={{ ...settings[0], name: "Settings", icon: Settings }}
            isCurrent={settings.some(isHere)}
            className="md:hidden"
          />
        )}
        {settings.map((place, position) => (
          <Stop
            key={place.href}
            place={place}
            isCurrent={isHere(place)}
            className={`max-md:hidden ${position === 0 ? "mt-4" : ""}`}
          />
        ))}
        <Stop place={ACCOUNT_PLACE} isCurrent={isHere(ACCOUNT_PLACE)} className="md:mt-4" />
      </ul>
      {member && (
        <div className="mt-auto hidden p-2 text-xs md:block">
          <p className="truncate font-medium" title={member.email}>
            {member.email}
          </p>
          <p className="text-muted capitalize">{member.role}</p>
        </div>
      )}
    </nav>
  );
}

function Stop({
  place: { href, name, icon: Icon },
  isCurrent,
  count,
  className = "",
}: {
  place: Place;
  isCurrent: boolean;
  count?: number | null;
  className?: string;
}): ReactNode {
  return (
    <li className={`flex-1 ${className}`}>
      <Link
        href={href}
        prefetch={false}
        aria-current={isCurrent ? "page" : undefined}
        className="relative flex items-center font-medium whitespace-nowrap text-muted -outline-offset-2 hover:text-ink aria-[current]:bg-chosen aria-[current]:text-ink max-md:h-14 max-md:flex-col max-md:justify-center max-md:gap-1 max-md:text-[11px] md:h-8 md:gap-2.5 md:rounded-md md:px-2"
      >
        <Icon aria-hidden className="size-5 md:size-4" />
        {name}
        {!!count && (
          <span className="rounded-full bg-ink text-center text-surface tabular-nums max-md:absolute max-md:top-1 max-md:left-1/2 max-md:z-10 max-md:ml-2.5 max-md:min-w-4 max-md:px-1 max-md:text-[10px]/4 md:ml-auto md:px-1.5 md:text-[11px]/4.5">
            <span className="md:hidden">{count > 99 ? "99+" : count}</span>
            <span className="max-md:hidden">{count > 999 ? "999+" : count}</span>
            <span className="sr-only"> for you to decide</span>
          </span>
        )}
      </Link>
    </li>
  );
}
