import { Clock } from "lucide-react";
import type { ReactNode } from "react";
import { duration, Time } from "@/components/ui/time";
import type { ClockGap } from "@/lib/core/protocol/log-api";
import { Banner } from "./banners";

export function ClockBanner({ gap }: { gap: ClockGap }): ReactNode {
  return (
    <Banner icon={Clock} tone="urgent">
      <span className="font-medium">
        The portal’s clock was set back, and the log’s time is {duration(gap.seconds * 1000)} ahead.
      </span>{" "}
      Deadlines go by the clock, so check that it is right. Until <Time at={gap.until} />, new
      entries carry that time.
    </Banner>
  );
}
