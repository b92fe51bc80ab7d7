import type { ReactNode } from "react";
import { pythonDownloadCommand } from "@/components/gates/python-command";
import { CopyBlock } from "@/components/ui/copy-block";
import type { ClientFacts } from "@/lib/core/protocol/gates-api";

export function PythonInstall({ file }: { file: ClientFacts["python"] }): ReactNode {
  return (
    <details>
      <summary className="py-1 font-medium">For an agent of your own in Python</summary>
      <div className="mt-1 mb-2 grid grid-cols-1 gap-2 text-[13px] text-muted">
        <p>
          Save this one file beside your code, and import <code>holdpoint</code>. It needs only
          Python 3.9 or later, and uses the credential that the connect line stores.
        </p>
        <div className="text-ink">
          <CopyBlock label="Python download command" isFine>
            {pythonDownloadCommand(file)}
          </CopyBlock>
        </div>
      </div>
    </details>
  );
}
