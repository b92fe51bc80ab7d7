"use client";

import { Pencil, Upload } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { Button } from "@/components/ui/button";
import { DownloadButton } from "@/components/ui/download-button";
import { Prose } from "@/components/ui/marked-text";
import { ErrorNotice } from "@/components/ui/notice";
import { LoadedPage, Page, Section } from "@/components/ui/page";
import { Time } from "@/components/ui/time";
import { counted } from "@/lib/core/base/numbers";
import { upToDate } from "@/lib/core/policy/default-policy";
import type { PolicyView } from "@/lib/core/protocol/policy-api";
import { durationWords } from "@/lib/core/wording/policy-words";
import { downloadUrl } from "../../_data/api";
import { useRead, useWrite } from "../../_data/hooks";
import { useMay } from "../../_data/portal-context";
import { draftOf, importPolicy } from "./draft";
import { LABELS } from "./field-labels";
import { PolicyEditor } from "./policy-editor";
import { ReadyMadeRules } from "./ready-made-rules";
import { RuleList } from "./rule-list";
import { ToolList } from "./tools";
import { TryEnvelope } from "./try-envelope";
import { usePolicyDraft } from "./use-policy-draft";
import { Versions } from "./versions";

export function PolicyPage(): ReactNode {
  const policy = useRead("/api/v1/policy");
  return (
    <LoadedPage title="Policy" what="the policy" read={policy}>
      {(view) => <DraftOrPublished view={view} />}
    </LoadedPage>
  );
}

/** It renders only once the policy has been read, and so never on the server. */
function DraftOrPublished({ view }: { view: PolicyView }): ReactNode {
  const mayEdit = useMay("manage_policy");
  const [draft, setDraft] = usePolicyDraft();
  if (!draft || !mayEdit) return <Published view={view} />;
  return <PolicyEditor view={view} draft={draft} onChange={setDraft} />;
}

function Published({ view }: { view: PolicyView }): ReactNode {
  const { version, policy, fired } = view;
  const mayEdit = useMay("manage_policy");
  const [, setDraft] = usePolicyDraft();
  const picker = useRef<HTMLInputElement>(null);
  const importing = useWrite(async (file: File) =>
    setDraft(draftOf(await importPolicy(file), version)),
  );
  const actions = (
    <div className="flex flex-wrap items-start gap-2">
      <DownloadButton url={downloadUrl("/api/v1/policy/file")} fileName="holdpoint-policy.json">
        Export
      </DownloadButton>
      {mayEdit && (
        <>
          <Button onClick={() => picker.current?.click()}>
            <Upload aria-hidden /> Import
          </Button>
          <input
            ref={picker}
            type="file"
            hidden
            onChange={({ target }) => {
              if (target.files?.[0]) importing.mutate(target.files[0]);
              target.value = "";
            }}
          />
          <Button look="primary" onClick={() => setDraft(draftOf(policy, version))}>
            <Pencil aria-hidden /> Edit
          </Button>
        </>
      )}
    </div>
  );
  const counts = fired.since ? (
    <>
      The counts are of its latest {counted(fired.decisions, "decision")}, since{" "}
      <Time at={fired.since} />.
    </>
  ) : (
    "The engine has decided nothing lately. Each gate’s page shows how to point a client at it."
  );
  return (
    <Page
      title="Policy"
      lead={
        `Version ${version} decides what the built-in engine allows, holds and ` +
        `denies. A hold lasts ${durationWords(policy.hold_seconds)}.`
      }
      action={actions}
    >
      <ErrorNotice
        error={importing.error && new Error(`Nothing was imported. ${importing.error.message}`)}
      />
      <Section
        title="Rules"
        lead={<>The first that matches decides, and outranks the rest. {counts}</>}
      >
        <RuleList policy={upToDate(policy)} fired={fired} />
      </Section>
      {mayEdit && <ReadyMadeRules view={view} />}
      <Section
        title={LABELS.branches}
        lead="A workstation may push with --force-with-lease unasked, except to its repository’s default branch and to these."
      >
        <p className="font-mono text-[13px] wrap-anywhere">
          <Prose>{upToDate(policy).protected_branches.join(" · ") || "None"}</Prose>
        </p>
      </Section>
      <ToolList tools={policy.tools} />
      <TryEnvelope />
      <Versions />
    </Page>
  );
}
