import { Check, X } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { DetailSection } from "@/components/ui/detail-section";
import { Prose } from "@/components/ui/marked-text";
import { Notice } from "@/components/ui/notice";
import { Ago } from "@/components/ui/time";
import type { HoldDetail } from "@/lib/core/protocol/inbox-api";
import { AUTHENTICATION_WORDS, demandWords } from "@/lib/core/wording/approval-words";

/** Left out when no rule applies, since then any one admin or reviewer decides. */
export function WhoMustApprove({ hold: { approval, status } }: { hold: HoldDetail }): ReactNode {
  if (approval.rules.length === 0) return null;
  return (
    <DetailSection title="Who must approve" aside="The rules as they were when it was held">
      <ul className="divide-y rounded-md border">
        {approval.rules.map((rule) => (
          <li key={rule.id} className="flex items-start justify-between gap-3 px-3 py-2">
            <p className="min-w-0">
              <span className="font-medium">
                <Prose>{rule.name}</Prose>
              </span>
              <span className="block text-muted">
                {demandWords(rule)}
                {!rule.certain &&
                  " It applies because the gate left a value out, or sent one that is not known."}
              </span>
            </p>
            {(status === "pending" || status === "approved") && (
              <span className="shrink-0 tabular-nums">
                {Math.min(rule.given, rule.approvals)} of {rule.approvals}
              </span>
            )}
          </li>
        ))}
      </ul>
      {approval.votes.map(({ entry, email, decision, reason, time, authentication, counts }) => (
        <div key={entry} className="flex gap-2">
          {decision === "approve" ? (
            <Check aria-hidden className="mt-0.5 size-4 shrink-0" />
          ) : (
            <X aria-hidden className="mt-0.5 size-4 shrink-0" />
          )}
          <div className="min-w-0">
            {email} {decision === "approve" ? "approved" : "denied"}: <Prose>{reason}</Prose>{" "}
            {!counts && <Badge tone="urgent">Not counted: no longer entitled</Badge>}
            <p className="text-xs text-muted">
              {AUTHENTICATION_WORDS[authentication]} · <Ago at={time} />
            </p>
          </div>
        </div>
      ))}
      {approval.too_few_approvers && (
        <Notice tone="urgent">
          Too few members may approve this, so it will expire unless an admin adds people to these
          teams or roles.
        </Notice>
      )}
      {approval.requester_unknown && (
        <Notice tone="urgent">
          A rule excludes whoever asked for this, but the portal does not know who that is. Do not
          approve it if it was you.
        </Notice>
      )}
    </DetailSection>
  );
}
