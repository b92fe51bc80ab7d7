import { Download } from "lucide-react";
import { type ComponentProps, type ReactNode, useState } from "react";
import { Button } from "./button";

interface Props extends Pick<ComponentProps<typeof Button>, "look" | "children" | "aria-label"> {
  url: string;
  fileName: string;
}

/**
 * Fetches before it saves. A plain link would hide why a receipt was refused, or save the refusal
 * under the receipt's name.
 */
export function DownloadButton({ url, fileName, children, ...props }: Props): ReactNode {
  const [problem, setProblem] = useState<string | null>(null);
  async function download(): Promise<void> {
    try {
      const response = await fetch(url);
      if (!response.ok) return setProblem(((await response.json()) as { detail: string }).detail);
      // A last newline lets saved keys be joined into one file.
      const href = URL.createObjectURL(
        new Blob([(await response.text()).replace(/\n?$/, "\n")], {
          type: "application/octet-stream",
        }),
      );
      Object.assign(document.createElement("a"), { href, download: fileName }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      setProblem(null);
    } catch {
      setProblem("The server cannot be reached.");
    }
  }
  return (
    <span className="inline-flex shrink-0 flex-col items-end">
      <Button onClick={download} {...props}>
        <Download aria-hidden />
        {children}
      </Button>
      {problem && (
        <span role="alert" className="max-w-56 text-xs text-risk">
          {problem}
        </span>
      )}
    </span>
  );
}

export function ReceiptButton({
  index,
  look = "quiet",
}: { index: number } & Pick<Props, "look">): ReactNode {
  return (
    <DownloadButton
      look={look}
      url={`/api/v1/log/entries/${index}/receipt`}
      fileName={`entry-${index}.tlog-proof`}
      aria-label={`Receipt for entry ${index}`}
    >
      Receipt
    </DownloadButton>
  );
}
