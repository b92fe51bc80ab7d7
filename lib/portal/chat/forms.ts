// The modals that a press opens. Only the one who pressed sees them.
import type { KnownBlock, ModalView } from "@slack/web-api";
import { z } from "zod";
import { LONGEST_TEXT, marked, plain, plainText } from "@/lib/portal/notify/slack/blocks";

/** What a form is about. Slack keeps it with the form, and the person cannot change it. */
export const ballot = z.object({
  channel: z.string(),
  hold: z.string(),
  digest: z.string(),
  decision: z.enum(["approve", "deny"]),
});
export type Ballot = z.infer<typeof ballot>;

export interface Link {
  url: string;
  words: string;
}

export function notice(text: string, link?: Link): ModalView {
  return {
    type: "modal",
    title: plainText("Holdpoint"),
    close: plainText("Close"),
    blocks: [plain(text), ...(link ? [marked(`<${link.url}|${link.words}>`)] : [])],
  };
}

export function decisionForm(about: Ballot, blocks: KnownBlock[], link: Link): ModalView {
  const verb = about.decision === "approve" ? "Approve" : "Deny";
  return {
    type: "modal",
    title: plainText(`${verb} this action?`),
    submit: plainText(verb),
    close: plainText("Cancel"),
    private_metadata: JSON.stringify(about),
    blocks: [
      ...blocks,
      marked(`<${link.url}|${link.words}>`),
      {
        type: "input",
        block_id: "reason",
        label: plainText("Reason"),
        hint: plainText("It stays in the log, and the agent can read it."),
        element: {
          type: "plain_text_input",
          action_id: "reason",
          multiline: true,
          max_length: LONGEST_TEXT,
        },
      },
    ],
  };
}
