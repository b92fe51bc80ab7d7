import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { TextLink } from "@/components/ui/links";
import { Prose } from "@/components/ui/marked-text";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { Loaded } from "@/components/ui/states";
import { post } from "../../_data/api";
import { type Draft, fileOf } from "./draft";
import { ReplayResult } from "./replay-result";

/** Heads a draft that was opened from a row of the Insights page. */
export function SuggestedRule({ draft }: { draft: Draft }): ReactNode {
  if (!draft.suggested) return null;
  const { about, id, notes } = draft.suggested;
  if (id !== null && !draft.rules.some((rule) => rule.id === id)) return null;
  const lead = (
    <>
      From <TextLink href="/app/insights">Insights</TextLink>.{" "}
      {id === null ? "No rule was added." : `The draft has the rule ${id}, for you to judge.`}
    </>
  );
  return (
    <Section title={<Prose>{`Asking less for ${about}`}</Prose>} lead={lead}>
      {notes.map((note) => (
        <Notice key={note}>
          <Prose>{note}</Prose>
        </Notice>
      ))}
      {id !== null && <FirstReplay draft={draft} />}
    </Section>
  );
}

/** It stays while the draft is edited, so that the fields below it do not move. */
function FirstReplay({ draft }: { draft: Draft }): ReactNode {
  const [opened] = useState(draft);
  const replay = useQuery({
    queryKey: ["replay of", opened],
    queryFn: async () => post("/api/v1/policy/replay", { body: { policy: fileOf(opened) } }),
    staleTime: "static",
    gcTime: 0,
  });
  return (
    <>
      <h3 className="font-medium">Its replay, before any edit that you make here</h3>
      <Loaded what="the replay" read={replay}>
        {(result) => <ReplayResult replay={result} />}
      </Loaded>
    </>
  );
}
