import type { Entry } from "@/lib/core/protocol/entries";
import type { Alert } from "./message";

export function checkFailedAlert({ type, data }: Entry<"log.check_failed">): Alert {
  return {
    event: type,
    data,
    members: [],
    source: "log",
    title: "The check of the log failed",
    text: `${data.detail} No export is signed until a check passes.`,
    link: { text: "Open Attest", path: "/app/attest" },
  };
}
