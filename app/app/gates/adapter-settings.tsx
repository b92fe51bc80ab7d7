import type { ReactNode } from "react";
import { adapterSettings } from "@/components/gates/commands";
import { CopyBlock } from "@/components/ui/copy-block";
import type { GateSecrets } from "@/lib/core/protocol/gates-api";

export function AdapterSettings({
  url,
  engineUrl,
  secrets,
}: {
  url: string;
  engineUrl: string | null;
  secrets?: GateSecrets;
}): ReactNode {
  return (
    <details>
      <summary className="py-1 font-medium">For a program that embeds the OpenHands SDK</summary>
      <div className="mt-1 grid grid-cols-1 gap-2 text-[13px] text-muted">
        <p>
          A <code>Conversation</code> reads no hooks by itself. Connect OpenHands on that machine,
          and pass it{" "}
          <code className="break-words">hook_config=HookConfig.load(working_dir=workspace)</code>.
          The whole program, which stops if the hook is missing, comes with Holdpoint as{" "}
          <code className="break-words">python/examples/openhands_conversation.py</code>.
        </p>
        <p>
          Or use Reeflex’s own adapter, <code>reeflex-openhands</code>, with these settings.
          {!secrets && " The gate’s secrets are shown only when it is registered or rotated."}
        </p>
        <div className="text-ink">
          <CopyBlock label="Adapter settings">{adapterSettings(url, engineUrl, secrets)}</CopyBlock>
        </div>
        <p>
          Call{" "}
          <code className="break-words">
            ReeflexSecurityAnalyzer(environment=&quot;production&quot;).attach(conversation)
          </code>
          , and then <code>run_governed(conversation)</code>.
        </p>
        <ul className="grid list-disc gap-0.5 pl-5">
          <li>
            A bare <code>conversation.run()</code> runs pending actions, denied ones too.
          </li>
          <li>
            <code>conversation.execute_tool()</code> passes by any gate.
          </li>
          <li>Without the portal’s three values, a hold is rejected.</li>
          <li>
            OpenHands Cloud and <code>EnsembleSecurityAnalyzer</code> are untested.
          </li>
        </ul>
      </div>
    </details>
  );
}
