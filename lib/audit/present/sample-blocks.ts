import { counted } from "@/lib/core/base/numbers";
import type { SampleCommands } from "@/lib/core/protocol/attestations-api";
import type { Entry } from "@/lib/core/protocol/entries";
import { AUTHENTICATION_WORDS } from "@/lib/core/wording/approval-words";
import { entrySentence } from "@/lib/core/wording/entry-sentence";
import { type Block, boundedTable, type Medium, moment, quoted } from "./blocks";
import { OUTCOME_WORDS } from "./count-blocks";
import { partsWords } from "./finding-words";
import { sampledResultBlocks } from "./result-blocks";
import type { WordedReport } from "./word-report";

const ON_PAPER = { entries: 10, characters: 1200, lines: 20 };
const WRAPPING_NOTE: Block = {
  kind: "paragraph",
  isNote: true,
  text:
    "In a command's left margin, ↪ marks a line that continues the one above. They join with a " +
    "space, unless ↩ in the right margin shows that a long word was split.",
};

export function sampleBlocks(
  { sample, scope }: WordedReport,
  commands: SampleCommands,
  medium: Medium,
): Block[] {
  const section: Block = { kind: "section", text: "A sample of holds" };
  if (sample.population === 0) {
    return [section, { kind: "paragraph", text: "There were no holds to draw from." }];
  }
  const gateNames = new Map(scope.gates.map(({ id, name }) => [id, name]));
  const how =
    sample.population === sample.holds.length
      ? "These are all the holds of the period."
      : `${sample.holds.length} of ${counted(sample.population, "hold")}, drawn by the signed root. ` +
        (scope.ends_at_request
          ? "This period ends at the moment of its export, so each new export would draw " +
            "another sample. For one that the exporter cannot pick, name a period that " +
            "has ended."
          : "Every export of this period has the same sample, so if you named the period, the " +
            "exporter could not pick it.");
  return [
    section,
    { kind: "paragraph", text: how },
    ...(medium === "paper" ? [WRAPPING_NOTE] : []),
    ...sample.holds.flatMap((hold, position) =>
      storyBlocks(hold, position + 1, commands[hold.hold], gateNames, scope.time_zone, medium),
    ),
  ];
}

function storyBlocks(
  hold: WordedReport["sample"]["holds"][number],
  position: number,
  command: SampleCommands[string] | undefined,
  gateNames: Map<string, string>,
  timeZone: string,
  medium: Medium,
): Block[] {
  const isPaper = medium === "paper";
  const entries = hold.story.map((line) => JSON.parse(line) as Entry);
  const opening = entries[0]?.type === "hold.opened" ? entries[0].data : null;
  const rows = entries.map((entry) => [
    moment(entry.time, timeZone),
    quoted(entrySentence(entry, gateNames), isPaper ? 500 : Infinity) + meansOf(entry),
    sourceOf(entry),
    String(entry.index),
  ]);
  const columns = [
    { name: "Time", width: 2.85 },
    { name: "What happened", width: 5.65 },
    { name: "Source", width: 1.05 },
    { name: "Entry", width: 0.95, look: "number" as const },
  ];
  const untold = hold.story_entries - entries.length;
  return [
    {
      kind: "heading",
      text:
        `${position}. ${OUTCOME_WORDS[hold.outcome]}: ` +
        `${opening?.task ? "" : "hold "}${quoted(opening?.hold_id ?? hold.hold, 40)}`,
    },
    {
      kind: "paragraph",
      isNote: true,
      text: opening?.task
        ? "It is about a task, which the task gate held by the rule " +
          `${quoted(opening.reported.rule)}. Approving it approves no action.`
        : `The ${opening?.engine ? "caller" : "gate"} named ` +
          `${opening?.reported.agent_id ? `the agent ${quoted(opening.reported.agent_id)}` : "no agent"}, ` +
          `and ${opening?.engine ? "the engine held it by " : ""}the rule ` +
          `${quoted(opening?.reported.rule ?? "")}.`,
    },
    ...headlineBlocks(command),
    medium === "verifier"
      ? envelopePointer(entries[0])
      : commandBlock(command, opening?.task ? "task" : "command", isPaper),
    ...notShownBlocks(opening),
    ...(opening?.task ? [] : sampledResultBlocks(hold)),
    ...boundedTable(columns, rows, isPaper ? ON_PAPER.entries : Infinity, "report.json"),
    ...(untold > 0
      ? [
          {
            kind: "paragraph",
            isNote: true,
            text: `${counted(untold, "later entry", "later entries")} in entries.jsonl.`,
          } as const,
        ]
      : []),
  ];
}

function headlineBlocks(command: SampleCommands[string] | undefined): Block[] {
  if (!command?.headline) return [];
  return [{ kind: "paragraph", text: `As the portal reads it: ${command.headline}.` }];
}

function notShownBlocks(opening: Entry<"hold.opened">["data"] | null): Block[] {
  if (!opening?.not_shown) return [];
  const sent = partsWords(opening.not_shown);
  return [
    { kind: "paragraph", text: `Reviewers were not shown all of it: the gate sent only ${sent}.` },
  ];
}

/** The verifier keeps no commands in memory, so it says where the one that it checked is. */
function envelopePointer(opening: Entry | undefined): Block {
  const hasEnvelope = opening?.type === "hold.opened" && opening.data.envelope !== null;
  const text = hasEnvelope
    ? `Its command or task has the index ${opening.index} in envelopes.jsonl.`
    : "The gate sent no command.";
  return { kind: "paragraph", text };
}

function commandBlock(
  command: SampleCommands[string] | undefined,
  what: "command" | "task",
  isPaper: boolean,
): Block {
  if (command?.status === "withheld") {
    return { kind: "paragraph", text: `Its ${what} is withheld, because it may hold a secret.` };
  }
  if (command?.status === "erased") {
    return { kind: "paragraph", text: `Its ${what} has been erased.` };
  }
  if (!command?.text) return { kind: "paragraph", text: "The gate sent no command." };
  const characters = [...command.text];
  const lines = command.text.split("\n");
  if (!isPaper || (characters.length <= ON_PAPER.characters && lines.length <= ON_PAPER.lines)) {
    return { kind: "code", text: command.text };
  }
  // The end of a long command is as likely to do the harm as its start. The ellipses keep half a
  // path from passing for a whole one.
  const head = [...lines.slice(0, ON_PAPER.lines / 2).join("\n")].slice(0, ON_PAPER.characters / 2);
  const tail = [...lines.slice(-ON_PAPER.lines / 2).join("\n")].slice(-ON_PAPER.characters / 2);
  return {
    kind: "code",
    text: `${head.join("")}…\n[Cut here. The whole ${what} is in envelopes.jsonl.]\n…${tail.join("")}`,
  };
}

function sourceOf({ type, actor }: Entry): string {
  if (type === "action.reported") return "machine";
  return actor.type === "gate" ? "gate" : "portal";
}

function meansOf(entry: Entry): string {
  return entry.type === "hold.decided" || entry.type === "hold.voted"
    ? `\n${AUTHENTICATION_WORDS[entry.data.authentication]}.`
    : "";
}
