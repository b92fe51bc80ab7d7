"use client";

import type { ReactNode } from "react";
import { Page } from "@/components/ui/page";
import { useRead } from "../../_data/hooks";
import { Channels } from "./channels";
import { History, REFRESH_MS } from "./history";
import { PushedCheckpoint } from "./pushed-checkpoint";
import { ThisDevice } from "./this-device";

export function Notifications(): ReactNode {
  const channels = useRead("/api/v1/channels", { everyMs: REFRESH_MS });
  return (
    <Page
      title="Notifications"
      lead="Agents do not wait long, so a hold that nobody hears of is a denial."
    >
      <ThisDevice />
      <Channels channels={channels} />
      <History channels={channels.data?.items ?? []} />
      <PushedCheckpoint />
    </Page>
  );
}
