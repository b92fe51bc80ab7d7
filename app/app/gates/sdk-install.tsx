import type { ReactNode } from "react";
import { CopyBlock } from "@/components/ui/copy-block";
import { quoteWord } from "@/lib/core/base/shell-words";

export function SdkInstall({ packageUrl }: { packageUrl: string }): ReactNode {
  return (
    <details>
      <summary className="py-1 font-medium">For an agent of your own in Node</summary>
      <div className="mt-1 grid grid-cols-1 gap-2 text-[13px] text-muted">
        <p>
          Install the SDK from this portal, and import <code>holdpoint/client</code>.
        </p>
        <div className="text-ink">
          <CopyBlock label="SDK install command">{`npm install ${quoteWord(packageUrl)}`}</CopyBlock>
        </div>
        <p>
          This address ends when the portal is upgraded. For builds that outlast that, commit the
          file and install it by its path.
        </p>
      </div>
    </details>
  );
}
