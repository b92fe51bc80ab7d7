import type { Portal } from "@/lib/portal/log/log";
import { withPortal } from "@/lib/portal/workers/with-portal";
import { Spool } from "./spool";

interface Order {
  attestationId: string;
  build: string;
  requestedIndex: number;
  /** For the files on their way into the zip. The caller removes it. */
  folder: string;
}

interface Made {
  checkpoint: string;
  report: string;
  reportSha256: string;
  /** The entries whose envelopes are in the bundle. */
  envelopes: number[];
  sha256: string;
  bytes: number;
}

/** Writes a bundle and stores its zip, on a worker thread. Nothing is logged. */
export const makeBundle = withPortal("exports", "make a bundle", make);

async function make(
  portal: Portal,
  { attestationId, build, requestedIndex, folder }: Order,
  onProgress: (percent: number) => void,
): Promise<Made> {
  // Only a thread that exports pays for the PDF's and the zip's libraries.
  const { writeBundle } = await import("./write-bundle");
  const { storeBundle } = await import("./store-bundle");
  const spool = new Spool(folder);
  const { date, ...written } = await writeBundle(portal, requestedIndex, spool, (share) =>
    onProgress(share * 85),
  );
  const stored = await storeBundle(portal, { attestationId, build }, spool, date, (share) =>
    onProgress(85 + share * 14),
  );
  return { ...written, ...stored, reportSha256: spool.hashOf("report.json") };
}
