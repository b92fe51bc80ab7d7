import { isDeepStrictEqual } from "node:util";
import { randomBytes, toHex } from "@/lib/core/base/bytes";
import { sha256 } from "@/lib/core/crypto/primitives";
import { matchCustomRules } from "@/lib/core/policy/custom-rules";
import type { Match } from "@/lib/core/policy/judge";
import type { Action } from "@/lib/core/policy/read-action";
import { NO_STORY, readsStory, type Story } from "@/lib/core/policy/story";
import type { ReceivedEnvelope } from "@/lib/core/protocol/check-batch";
import { valueAt } from "@/lib/core/protocol/envelope";
import { sessionOf } from "@/lib/core/protocol/envelope-schema";
import { compactJson, type ExactObject } from "@/lib/core/protocol/exact-json";
import type { Policy } from "@/lib/core/protocol/policy";
import type { Described } from "@/lib/portal/envelopes/keep-envelopes";
import type { Caller } from "@/lib/portal/gates/authenticate-caller";
import { lastKnownPolicy } from "@/lib/portal/gates/read-controls";
import type { Portal } from "@/lib/portal/log/log";
import type { CallKey } from "./call-keys";
import { examineAside, type Examined, examineEnvelope } from "./examine-envelope";
import { readStory } from "./read-stories";
import { checkResubmission, type Resubmission } from "./resubmission";
import { retryableId } from "./retries";
import { type StoryQuestion, storyQuestion } from "./story-marks";

/** The part of a request that depends on the policy, which may say what its tool is. */
interface Reading {
  policy: Policy;
  /** Reads it again, under a policy that has come into force since. */
  readAgain(policy: Policy): Reading;
  action: Action;
  described: Described;
  question: StoryQuestion;
  /** It evaluates again only if a rule reads the story, and that has changed. */
  customMatches(story: Story): Match[];
}

/** All that can be worked out before the log's lock is taken. */
export interface Request extends Reading {
  caller: Caller;
  decisionId: string;
  envelopeHash: string;
  envelope: ReceivedEnvelope;
  /** What is sealed and stored if the action is allowed: a short form, without its secrets. */
  textIfAllowed: string;
  session: string;
  nonceHash: string | null;
  key: CallKey | null;
  resubmission: Resubmission | null;
}

/** `resubmit` is given if the key has a hold. It gets the envelope as its command corrects it. */
export async function readRequest(
  portal: Portal,
  caller: Caller,
  received: ReceivedEnvelope,
  key: CallKey | null = null,
  resubmit?: (judged: ExactObject) => Resubmission,
): Promise<Request> {
  const { value: envelope } = received;
  const policy = lastKnownPolicy(portal);
  const examined = await examineAside(envelope, caller.gate, { policy, url: portal.url });
  const reading = readUnder(portal, policy, caller, envelope, examined);
  // The story seldom changes while a request waits for the lock, so rules seldom run under it.
  reading.customMatches(
    readsStory(policy.rules) ? await readStory(portal, reading.question) : NO_STORY,
  );
  const nonce = valueAt(envelope, "meta", "nonce") ?? "";
  const judged = reading.action.envelope;
  const resubmission =
    resubmit?.(judged) ?? (await checkResubmission(portal, caller, envelope, judged));
  const retryable = resubmission ? null : retryableId(portal, caller, received, key);
  return {
    ...reading,
    caller,
    decisionId: retryable ?? newWireId(),
    envelopeHash: examined.envelopeHash,
    envelope: received,
    textIfAllowed: examined.textIfAllowed,
    session: reading.question.session,
    nonceHash: nonce === "" ? null : toHex(sha256(compactJson(nonce))).slice(0, 32),
    key,
    resubmission,
  };
}

/** Reads the request again if another policy has come into force since it arrived. */
export function underPolicy(request: Request, policy: Policy): Request {
  if (request.policy === policy) return request;
  return { ...request, ...request.readAgain(policy) };
}

function readUnder(
  portal: Portal,
  policy: Policy,
  caller: Caller,
  envelope: ExactObject,
  { action, conduct, described }: Examined = examineEnvelope(envelope, caller.gate, {
    policy,
    url: portal.url,
  }),
): Reading {
  const { gate, agent } = caller;
  const requester = agent?.member.email ?? null;
  let evaluated: { story: Story; matches: Match[] } | undefined;
  const customMatches = (given: Story): Match[] => {
    const story = readsStory(policy.rules) ? given : NO_STORY;
    if (!evaluated || !isDeepStrictEqual(evaluated.story, story)) {
      const matches = matchCustomRules(policy.rules, action, { gate, requester, conduct, story });
      evaluated = { story, matches };
    }
    return evaluated.matches;
  };
  return {
    policy,
    readAgain: (later) => readUnder(portal, later, caller, envelope),
    action,
    described,
    question: storyQuestion(portal, gate.id, sessionOf(envelope) as string, conduct),
    customMatches,
  };
}

/** In the form that the clients are used to. */
export function newWireId(): string {
  return toHex(randomBytes(16));
}
