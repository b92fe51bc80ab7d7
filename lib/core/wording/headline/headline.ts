// What an action does, and to what, in one line. It comes from the portal's own reading of the
// command or the tool's arguments, and never from the agent's explanation.
import { counted } from "@/lib/core/base/numbers";
import { priceAsReported } from "@/lib/core/policy/read-command";
import { type Effect, isGrave, NO_ORIGIN, type Origin } from "@/lib/core/pricing/effect";
import type { Place } from "@/lib/core/pricing/price";
import { reportedPlace } from "@/lib/core/pricing/reported-place";
import { builtInPricer } from "@/lib/core/pricing/tools/built-in-tools";
import { priceTool } from "@/lib/core/pricing/tools/price-tool";
import { among } from "@/lib/core/pricing/word-list";
import { commandOf, textAt } from "@/lib/core/protocol/envelope";
import { type ExactObject, isExactObject } from "@/lib/core/protocol/exact-json";
import { knownVerb } from "@/lib/core/protocol/normalise";
import { isCommandCut } from "@/lib/core/protocol/not-shown";
import { TASK_SYSTEM } from "@/lib/core/protocol/task";
import { changedToolsWords } from "./mcp-words";
import { continued, named, type Phrase, say, thirdPerson } from "./phrase";
import { commandWords, dryRunWords } from "./program-words";
import { withoutRepeats } from "./repeats";
import { showingNames } from "./show-name";
import type { Scene, Step } from "./step";
import { addressesOf, stepWords } from "./step-words";
import { toolName, toolWords } from "./tool-words";

const MOST_PHRASES = 3;
/** Steps past this many are only counted, so that a long script is no slower to word. */
const MOST_STEPS = 20;
const FILLERS = "cd echo printf true set export";

/** Null where the envelope has no command or tool that says more than its own fields do. */
export function headlineOf(envelope: ExactObject): Phrase | null {
  const namespace = textAt(envelope, "action", "namespace") ?? "";
  if (namespace === TASK_SYSTEM) return null;
  const scene = { envelope, place: reportedPlace(envelope), show: showingNames(envelope) };
  const ability = textAt(envelope, "action", "ability")?.replace(/^[^/]*\//, "") ?? "";
  const tool = textAt(envelope, "context", "tool") ?? ability;
  const pricedAs = textAt(envelope, "context", "priced_as");
  const isBuiltIn = pricedAs !== null || builtInPricer(namespace, tool) !== undefined;
  const inCommands = priceAsReported(envelope)?.effects;
  const ofTool = (): Effect[] => toolEffects(envelope, tool, isBuiltIn, scene.place);

  if (!isBuiltIn && (tool.startsWith("mcp__") || textAt(envelope, "context", "tool") !== null)) {
    const own = ofTool();
    const all = own.some(({ origin }) => origin) ? own : [...own, ...(inCommands ?? [])];
    return otherToolHeadline(tool, { ...scene, all });
  }
  // The portal's second reading of a patch keeps only some of its files.
  if (isBuiltIn && commandOf(envelope) === null && textAt(envelope, "params", "patch") !== null) {
    return builtInHeadline(tool, { ...scene, all: [...ofTool(), ...(inCommands ?? [])] });
  }
  if (inCommands) return commandHeadline({ ...scene, all: inCommands });
  if (!isBuiltIn || commandOf(envelope) !== null) return null;
  return builtInHeadline(tool, { ...scene, all: ofTool() });
}

export function toolEffects(
  envelope: ExactObject,
  tool: string,
  isBuiltIn: boolean,
  place: Place,
): Effect[] {
  const namespace = textAt(envelope, "action", "namespace") ?? "";
  const pricedAs = textAt(envelope, "context", "priced_as");
  const input = isExactObject(envelope.params) ? envelope.params : {};
  const call = { namespace, tool, input, ...(!isBuiltIn && { annotations: {} }) };
  return priceTool(call, place, { toolMap: pricedAs ? { [tool]: pricedAs } : {} }).effects;
}

function commandHeadline(scene: Scene): Phrase | null {
  const { envelope, all } = scene;
  const risky = riskyWords(scene, all);
  if (!risky && gateKnowsMore(scene)) return null;
  const words = risky ?? ordinaryWords(scene);
  return words && isCommandCut(envelope) ? say`${words}, and perhaps more` : words;
}

/** A gate that calls `settle` a payment knows more than that name shows. */
function gateKnowsMore({ envelope, all }: Scene): boolean {
  const described = knownVerb(textAt(envelope, "action", "verb") ?? "") ?? "";
  return among("delete transact emit", described) && all.every(({ verb }) => verb !== described);
}

function builtInHeadline(tool: string, scene: Scene): Phrase {
  const { all, show } = scene;
  const known = all.filter(({ signature }) => !among("unknown_tool unknown_input", signature));
  // A write is priced as a creation too, and its first effect is the worse.
  const byPath = new Map(known.toReversed().map((one) => [one.target.ref, one]));
  const onPaths = [...byPath.values()].filter(({ paths }) => paths).toReversed();
  const words = riskyWords(scene, known) ?? joined(stepsOf(scene, onPaths));
  if (words) return words;
  const address = all.find(({ target }) => target.kind === "url")?.target.ref;
  if (address) return say`Fetch ${named([address], "a web address", show)}`;
  return say`Use ${toolName(tool, show)}`;
}

function otherToolHeadline(tool: string, scene: Scene): Phrase | null {
  const { all, envelope, show } = scene;
  const name = toolName(tool, show);
  const isByName = ({ signature }: Effect): boolean =>
    /^mcp_(destroy|disrupt|grant|publish|pay|unknown)$|^unknown_tool$/.test(signature);
  const byName = toolWords(tool, envelope, show);
  const byArguments = riskyWords(
    scene,
    all.filter((one) => !isByName(one)),
  );
  const changedTools = changedToolsWords(envelope, show);
  if (changedTools && !byArguments) return changedTools;
  if (!byArguments && !byName) return gateKnowsMore(scene) ? null : say`Use ${name}`;
  if (!byArguments) return byName && say`${byName}, with ${name}`;
  // What its arguments show must not hide a second danger in its name.
  const isOnPath = ({ verb }: Effect): boolean =>
    commandOf(envelope) === null &&
    all.some((one) => one.verb === verb && one.paths && isGrave(one));
  const isRiskyName = all.some(
    (one) => isByName(one) && !one.signature.includes("unknown") && !isOnPath(one),
  );
  return byName && isRiskyName
    ? say`${byArguments}; ${continued(byName)}, with ${name}`
    : say`${byArguments}, with ${name}`;
}

/** Every step that is grave, deletes for good or touches the gate. Null if there is none. */
function riskyWords(scene: Scene, effects: Effect[]): Phrase | null {
  const isLoss = ({ verb, reversibility }: Effect): boolean =>
    verb === "delete" && reversibility === "irreversible";
  const risky = effects.filter((one) => isGrave(one) || isLoss(one) || one.holdReason !== null);
  return joined(stepsOf(scene, withoutRepeats(risky)));
}

/** With nothing risky to name, it names the weightiest command and counts the others. */
function ordinaryWords(scene: Scene): Phrase | null {
  const [worst] = scene.all;
  const isTelling = ({ origin }: Effect): boolean => !!origin?.name && !among(FILLERS, origin.name);
  const telling = scene.all.filter(isTelling);
  const effect = telling[0] ?? scene.all.find(({ origin }) => origin?.name);
  const origin = effect?.origin;
  const changed = worst?.paths && worst.verb !== "read" ? joined(stepsOf(scene, [worst])) : null;
  if (!effect || !origin) return changed;
  // SQL that came as an argument is priced as if psql ran it.
  if (origin.name === "psql" && !commandOf(scene.envelope)?.includes("psql")) {
    return effect.verb === "read" ? say`Query a database` : say`Run SQL that may change a database`;
  }
  // A command and those that it starts share a span.
  const others = new Set(telling.map(({ span }) => span?.[0])).size - 1;
  const more = others > 0 ? ` and ${counted(others, "more command")}` : "";
  const step = { ...scene, effect, effects: [effect], origin };
  const run = say`${commandWords(step)}${dryRunWords(step)}${more}`;
  const hosts = effect.request?.sends ? addressesOf([origin], false) : [];
  if (!changed && hosts.length > 0) {
    return say`Send a request to ${named(hosts, "another machine", scene.show)}, with ${run}`;
  }
  return changed ? say`${changed}, with ${run}` : say`Run ${run}`;
}

function stepsOf(scene: Scene, effects: Effect[]): Step[] {
  const byOrigin = new Map<Origin, Map<string, Step>>();
  const steps: Step[] = [];
  for (const effect of effects) {
    const origin = effect.origin ?? NO_ORIGIN;
    const kinds = byOrigin.get(origin) ?? new Map<string, Step>();
    byOrigin.set(origin, kinds);
    const kind = `${effect.signature} ${effect.verb} ${effect.file?.runs}`;
    const step = kinds.get(kind) ?? { ...scene, effect, effects: [], origin };
    if (step.effects.length === 0) steps.push(step);
    step.effects.push(effect);
    kinds.set(kind, step);
  }
  return steps;
}

/** The worst step comes first, and those that do not fit are counted. */
function joined(steps: Step[]): Phrase | null {
  const worded = steps.slice(0, MOST_STEPS).flatMap((step) =>
    stepWords(step)
      .slice(0, MOST_STEPS)
      .map((phrase) => ({ phrase, step })),
  );
  // Two steps whose objects have no name may read alike, and so are said once.
  const distinct = worded.filter(
    ({ phrase }, at) => worded.findIndex((other) => other.phrase.full === phrase.full) === at,
  );
  const total = distinct.length + Math.max(0, steps.length - MOST_STEPS);
  const shown = distinct.slice(0, total > MOST_PHRASES ? MOST_PHRASES - 1 : MOST_PHRASES);
  let said: Phrase | null = null;
  let link = " and";
  let lastScript: string | undefined;
  for (const { phrase, step } of shown) {
    const script = step.effect.file?.runs;
    const own = script
      ? say`Run ${named([script], "a script", step.show)}, which ${thirdPerson(phrase)}`
      : phrase;
    if (!said) said = own;
    else if (script && script === lastScript) said = say`${said}${link} ${thirdPerson(phrase)}`;
    else said = say`${said}; ${continued(own)}`;
    lastScript = script;
    // After a clause of its own, "and" would seem to go on with that clause.
    link = phrase.bare.includes(",") ? "; the script also" : " and";
  }
  const rest = total - shown.length;
  return said && rest > 0 ? say`${said}; and ${counted(rest, "more risky step")}` : said;
}
