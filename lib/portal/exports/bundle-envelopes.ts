import type { AnyReport } from "@/lib/audit/report/versions";
import { bundledSeal } from "@/lib/audit/report/v2/bundled-seal";
import type { ListedGrant } from "@/lib/audit/report/v2/report-format";
import { toBase64 } from "@/lib/core/base/bytes";
import { Refusal } from "@/lib/core/base/errors";
import { scopeSentence } from "@/lib/core/grants/grant-words";
import type { SampleCommands } from "@/lib/core/protocol/attestations-api";
import type { EnvelopeLine } from "@/lib/core/protocol/bundle";
import { type Entry, parseEntry } from "@/lib/core/protocol/entries";
import { type ExactObject, parseExact } from "@/lib/core/protocol/exact-json";
import { holdsSecret } from "@/lib/core/secrets/envelope-secrets";
import { headlineOf } from "@/lib/core/wording/headline/headline";
import { segmentsToText } from "@/lib/core/wording/segments";
import { viewAction } from "@/lib/core/wording/view-action";
import type { Reader } from "@/lib/portal/db/platform";
import { matchesSeal, withEnvelopes } from "@/lib/portal/envelopes/read-envelopes";
import { readEntries } from "@/lib/portal/log/read-entries";
import { whenLarge } from "@/lib/portal/workers/when-large";

// A report's page reads its sample on the main thread.
const holdsSecretAside = whenLarge("people", "look for a secret", holdsSecret);
const keptCommandAside = whenLarge("people", "word a sampled command", keptCommand);

/** The lines of envelopes.jsonl for these entries. */
export async function* envelopeLinesOf(
  reader: Reader,
  entries: (Entry | null)[],
  includeSecrets: boolean,
): AsyncGenerator<EnvelopeLine> {
  for await (const [entry, row] of withEnvelopes(
    reader,
    entries.flatMap((one) => (one && bundledSeal(one) ? [one] : [])),
  )) {
    const { index } = entry;
    if (row === "erased") yield { index, status: "erased" };
    else if (typeof row === "string" || !matchesSeal(row, bundledSeal(entry))) {
      throw new Refusal(
        "log_unverified",
        `The command kept beside entry ${index} is missing or was changed.`,
      );
    } else if (!includeSecrets && (await holdsSecretAside(parseExact(row.body) as ExactObject))) {
      yield { index, status: "withheld" };
    } else yield { index, status: "kept", salt: toBase64(row.salt), envelope: row.body };
  }
}

/**
 * What the PDF and the page add to the sample and the grants. Secrets stay masked there even in a
 * bundle that includes them.
 */
export async function readSampleCommands(
  reader: Reader,
  report: AnyReport,
  includeSecrets: boolean,
): Promise<SampleCommands> {
  const grants = report.report_version === 1 ? [] : report.grants.first;
  const commands = await readScopes(reader, grants, includeSecrets);
  for (const { hold, story } of report.sample.holds) {
    commands[hold] = { status: "none", text: "" };
    for await (const line of envelopeLinesOf(
      reader,
      [parseEntry(story[0] ?? "")],
      includeSecrets,
    )) {
      commands[hold] =
        line.status === "kept"
          ? await keptCommandAside(parseExact(line.envelope) as ExactObject)
          : { status: line.status, text: "" };
    }
  }
  return commands;
}

/** Each grant's scope, in the sentence that its givers read. */
async function readScopes(
  reader: Reader,
  grants: ListedGrant[],
  includeSecrets: boolean,
): Promise<SampleCommands> {
  const byOpening = new Map(grants.map((grant) => [grant.opened_entry, grant]));
  const stored = await readEntries(reader, { index: { in: [...byOpening.keys()] } });
  const openings = stored.map(({ entry }) => entry);
  const scopes: SampleCommands = {};
  for await (const line of envelopeLinesOf(reader, openings, includeSecrets)) {
    const listed = byOpening.get(line.index);
    if (!listed) continue;
    const { grant, reach, uses, money } = listed;
    const envelope = line.status === "kept" ? (parseExact(line.envelope) as ExactObject) : null;
    const text = envelope ? scopeSentence(envelope, { reach, uses: uses.allowed, money }) : "";
    scopes[grant] = { status: line.status, text };
  }
  return scopes;
}

function keptCommand(envelope: ExactObject): SampleCommands[string] {
  return { status: "kept", text: actionText(envelope), headline: headlineOf(envelope)?.full };
}

function actionText(envelope: ExactObject): string {
  const {
    command,
    command_looks_cut,
    differing_preview,
    target,
    arguments: fields,
  } = viewAction(envelope, "strict");
  const named = [
    ...(target && !command ? [{ name: "target", value: target }] : []),
    ...(differing_preview
      ? [{ name: "the gate's preview, which differs", value: differing_preview }]
      : []),
    ...fields,
  ].map(({ name, value }) => `${name}: ${segmentsToText(value)}`);
  const cut = command_looks_cut ? ["[The gate sent no more, and seems to have cut it here.]"] : [];
  return [...(command ? [segmentsToText(command)] : []), ...cut, ...named].join("\n");
}
