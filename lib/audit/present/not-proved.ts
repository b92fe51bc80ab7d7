import { counted } from "@/lib/core/base/numbers";
import type { StatedCheck } from "@/lib/core/protocol/bundle";

export const caveats = {
  bypass:
    "That every action passed through a gate. A lost hook, or an action that ran in an outage, " +
    "shows only if its machine reported it. Silence proves nothing.",
  result:
    "What an action really did. A result is its machine's report, and an action with none may " +
    "or may not have run. An action that needed no approval or grant has none.",
  gate:
    "That a gate told the truth. What a gate reported is labelled so, and kept apart from what " +
    "the portal recorded.",
  person:
    "Who sat at the keyboard, who owns a passkey, or what the screen showed. Those are the portal's word.",
  grant:
    "That a person saw an action under a grant. Its givers approved one action, and a scope for " +
    "others like it. How risky each of those was, and whether its like had been denied, is the " +
    "portal's reading.",
  start:
    "That the state at the start is complete, unless the previous period's bundle is checked " +
    "with this one. The past of a hold from before that bundle is as the exporter gave it.",
  restOfLog:
    "That the log outside this bundle is whole. An export checks its period, the earlier entries " +
    "that it cites, and all that came after the portal's last check of the whole log.",
  otherHistory:
    "That this is the only history. Whoever holds both the database and the key can build " +
    "another, which shows only against a checkpoint or bundle kept elsewhere.",
  compliance:
    "Compliance with any law or standard. The report supports evidence for some controls; " +
    "judging them is the auditor's work.",
};

export const notProved = Object.values(caveats);

export function statedCheckLimit({ time, size }: StatedCheck): string {
  return (
    `That the portal checked its whole log, then of ${counted(size, "entry", "entries")}, at ` +
    `${time}, and found nothing wrong. That is its signed word. Damage since then to an older ` +
    "entry that this bundle does not have would show only at its next such check."
  );
}
