"use client";

import { usePathname } from "next/navigation";
import { type ReactNode, useEffect } from "react";
import { TextLink } from "@/components/ui/links";
import { roleMay } from "@/lib/core/protocol/permissions";
import { withLocalTimes } from "@/lib/core/system/local-times";
import { CannotLoad, Loading } from "@/components/ui/states";
import { useFollowLog } from "../_data/follow-log";
import { PortalContext } from "../_data/portal-context";
import { LastingDialog } from "../_data/lasting-dialog";
import { useFailedSideReads } from "../_data/side-reads";
import { AddressBanner } from "./address-banner";
import { Banner, EngineBanners } from "./banners";
import { ClockBanner } from "./clock-banner";
import { Rail } from "./rail";
import { SettingTabs } from "./setting-tabs";

export function Shell({
  url,
  program,
  children,
}: {
  url: string;
  program: string;
  children: ReactNode;
}): ReactNode {
  const { status, outage } = useFollowLog();
  const pathname = usePathname();
  const missing = useFailedSideReads();
  const pending = outage ? null : (status?.pending_mine ?? null);
  // The Attest page says more, and a log that has stopped has a banner that leads there.
  const warnsOfDamage =
    status?.check_failed &&
    !status.problem &&
    roleMay(status.member.role, "read") &&
    pathname !== "/app/attest";

  // A reviewer keeps this tab in the background, where its title is all that they see.
  useEffect(() => {
    const mark = outage ? "offline" : pending;
    const title = document.title.replace(/^\(\w+\) /, "");
    document.title = mark ? `(${mark}) ${title}` : title;
  }, [pending, outage, pathname, status]);

  return (
    <div className="group flex min-h-0 flex-1 flex-col md:flex-row">
      <a
        href="#content"
        className="sr-only z-10 rounded-md bg-surface focus:not-sr-only focus:absolute focus:m-2 focus:p-2"
      >
        Skip to the content
      </a>
      <Rail pathname={pathname} pending={pending} member={status?.member ?? null} />
      <main
        id="content"
        tabIndex={-1}
        className="flex min-h-0 min-w-0 flex-1 flex-col bg-surface outline-none"
      >
        {status && outage && (
          <Banner>
            {outage} What you see may be out of date, and new holds may be waiting. Trying again…
          </Banner>
        )}
        {status?.problem && !outage && (
          <Banner>
            Nothing can be recorded or decided. {withLocalTimes(status.problem.detail)}{" "}
            <TextLink href="/app/attest">See what to do</TextLink>
          </Banner>
        )}
        {warnsOfDamage && (
          <Banner>
            The log failed its last check, so no export is signed.{" "}
            <TextLink href="/app/attest">See what it found</TextLink>
          </Banner>
        )}
        {missing && !outage && (
          <Banner tone="urgent">
            This page is incomplete, because {missing} could not be loaded. Trying again…
          </Banner>
        )}
        {status && <AddressBanner url={url} reachedAt={location.origin} />}
        {status?.clock_gap && status.member.role === "admin" && (
          <ClockBanner gap={status.clock_gap} />
        )}
        {status && <EngineBanners pauses={status.pauses} observing={status.observing} />}
        <SettingTabs pathname={pathname} />
        {!status && <h1 className="sr-only">Holdpoint</h1>}
        {status && (
          <PortalContext value={{ ...status, url, program, outage }}>
            {children}
            <LastingDialog />
          </PortalContext>
        )}
        {!status && outage && (
          <CannotLoad what="the portal" cause={`${outage} Holds may be waiting. Trying again…`} />
        )}
        {!status && !outage && <Loading />}
      </main>
    </div>
  );
}
